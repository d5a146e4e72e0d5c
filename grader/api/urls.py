from django.contrib.auth.decorators import login_not_required
from django.urls import URLPattern, path

from grader.api import views
from grader.api.app import api

app_name = "api"
urlpatterns = [
    path("api/docs", views.docs, name="docs"),
    path("api/openapi.json", views.schema, name="schema"),
    # These check a token themselves, and never take a browser's session for one.
    *(
        path(f"api/{route.pattern}", login_not_required(route.callback), name=route.name)
        for route in api.urls[0]
        if isinstance(route, URLPattern) and route.name != "api-root"
    ),
    path("api/<path:rest>", views.unknown, name="unknown"),
]
