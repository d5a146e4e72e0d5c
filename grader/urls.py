from django.urls import include, path

from grader.health import health
from grader.samples.views import add_sample_class

APPS = ("accounts", "projects", "intake", "judges", "runs", "review", "reports", "exports", "api")

urlpatterns = [
    path("health", health, name="health"),
    path("projects/sample/", add_sample_class, name="sample"),
    *(path("", include(f"grader.{app}.urls")) for app in APPS),
]

handler500 = "grader.middleware.server_error"
