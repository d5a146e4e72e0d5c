from django.urls import path

from grader.reports.views import summary, trust, verdict

app_name = "reports"
urlpatterns = [
    path("projects/<int:project_id>/trust/", trust.trust, name="trust"),
    path("projects/<int:project_id>/trust/spot-check/", trust.spot_check, name="spot_check"),
    path("projects/<int:project_id>/summary/", summary.summary, name="summary"),
    path("projects/<int:project_id>/verdict/", verdict.verdict, name="verdict"),
    path("projects/<int:project_id>/verdict/audit/", verdict.draw_audit, name="draw_audit"),
    path("projects/<int:project_id>/verdict/report.html", verdict.download, name="verdict_file"),
]
