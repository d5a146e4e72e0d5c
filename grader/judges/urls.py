from django.urls import path

from grader.judges import connection_views, views

app_name = "judges"

urlpatterns = [
    path("connections/", connection_views.connections, name="connections"),
    path("connections/new/", connection_views.add_connection, name="add_connection"),
    path("connections/<int:connection_id>/", connection_views.connection, name="connection"),
    path("connections/<int:connection_id>/models/", connection_views.list_models, name="list_models"),
    path("connections/<int:connection_id>/test/", connection_views.test_connection, name="test_connection"),
    path("connections/<int:connection_id>/copy/", connection_views.copy_connection, name="copy_connection"),
    path(
        "connections/<int:connection_id>/delete/",
        connection_views.delete_connection,
        name="delete_connection",
    ),
    path("projects/<int:project_id>/model/", views.choose_judge, name="choose"),
    path("projects/<int:project_id>/model/consent/<int:connection_id>/", views.consent, name="consent"),
]
