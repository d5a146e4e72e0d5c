from django.urls import include, path

from grader.intake.views import adding, item, items, rubric

app_name = "intake"

project_pages = [
    path("items/", items.items, name="items"),
    path("items/add/", adding.add, name="add"),
    path("items/paste/", adding.paste, name="paste"),
    path("items/uploads/<int:upload_id>/", adding.upload, name="upload"),
    path("items/unfinished/dismiss/", adding.dismiss_import, name="dismiss_import"),
    path("items/<int:item_id>/text/", item.item, name="item"),
    path("items/students/<int:student_id>/", items.change_student, name="student"),
    path("items/students/<int:student_id>/work/", item.missing_work, name="missing_work"),
    path("rubric/import/", rubric.import_rubric, name="rubric"),
]

urlpatterns = [path("projects/<int:project_id>/", include(project_pages))]
