from django.urls import include, path

from grader.review.views import bulk, desk, feedback, item, queue, results

app_name = "review"

in_project = [
    path("mark/", desk.desk, {"pile_name": "mark"}, name="mark"),
    path("mark/meter/", desk.meter, name="meter"),
    path("mark/second-opinions/", desk.desk, {"pile_name": "second"}, name="second"),
    path("mark/audits/<int:audit_id>/", desk.audit, name="audit"),
    path("review/", queue.queue, name="queue"),
    path("review/sitting/", desk.desk, {"pile_name": "sitting"}, name="sitting"),
    path("review/next/", desk.next_card, name="next"),
    path("review/save/", desk.save, name="save"),
    path("review/skipped/", desk.retake_skipped, name="retake_skipped"),
    path("review/confident/", bulk.confident, name="confident"),
    path("review/confident/undo/", bulk.undo, name="undo_bulk"),
    path("review/feedback/", feedback.feedback, name="feedback"),
    path("review/feedback/rewrite/", desk.desk, {"pile_name": "rewrite"}, name="rewrite"),
    path("results/", results.results, name="results"),
    path("results/history/", results.history, name="history"),
    path("results/<int:item_id>/", item.item, name="item"),
    path("results/<int:item_id>/grade/", desk.grade, name="grade"),
    path("results/<int:item_id>/replies/", item.replies, name="replies"),
    path("results/<int:item_id>/undo/", item.undo, name="undo"),
]

urlpatterns = [path("projects/<int:project_id>/", include(in_project))]
