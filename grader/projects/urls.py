from django.urls import include, path

from grader.projects.views import home, members, rubric, settings

in_project = [
    path("rubric/", rubric.rubric, name="rubric"),
    path("settings/", settings.project_settings, name="settings"),
    path("settings/delete/", settings.delete_project, name="delete"),
    path("settings/invitations/", members.invite, name="invite"),
    path(
        "settings/invitations/<int:invitation_id>/", members.withdraw_invitation, name="withdraw_invitation"
    ),
    path("settings/members/<int:user_id>/", members.change_member, name="change_member"),
    path("items/<int:item_id>/delete/", settings.delete_item, name="delete_item"),
]

app_name = "projects"
urlpatterns = [
    path("", home.home, name="home"),
    path("projects/new/", home.new_project, name="new"),
    path("join/<str:secret>/", members.join, name="join"),
    path("projects/<int:project_id>/", include(in_project)),
]
