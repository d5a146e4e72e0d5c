from django.urls import include, path

from grader.runs import guidance, trial, views

app_name = "runs"

in_a_project = [
    path("", views.overview, name="overview"),
    path("runs/live/", views.live, name="live"),
    path("runs/start/", views.start, name="start"),
    path("runs/unjudged/", views.score_unjudged, name="score_unjudged"),
    path("runs/<int:run_id>/pause/", views.pause, name="pause"),
    path("runs/<int:run_id>/resume/", views.resume, name="resume"),
    path("runs/<int:run_id>/skip/", views.skip, name="skip"),
    path("runs/<int:run_id>/cancel/", views.cancel, name="cancel"),
    path("runs/<int:run_id>/retry/", views.retry_failed, name="retry_failed"),
    path("model/guidance/", guidance.guidance, name="guidance"),
    path("model/compare/", trial.trial, name="trial"),
]

urlpatterns = [path("projects/<int:project_id>/", include(in_a_project))]
