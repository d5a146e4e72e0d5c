from django.urls import include, path

from grader.exports.results import FORMATS
from grader.exports.sheets import SHEET_WRITERS
from grader.exports.views import files, frozen, gradebook

app_name = "exports"

patterns = [
    path("", files.index, name="index"),
    *(path(f"results.{end}", files.results, {"file_format": end}, name=f"results_{end}") for end in FORMATS),
    *(
        path(f"grades.{end}", files.grades, {"file_format": end}, name=f"grades_{end}")
        for end in SHEET_WRITERS
    ),
    path("canvas-rubric.csv", files.canvas_rubric, name="canvas_rubric"),
    path("feedback/", files.feedback_sheets, name="feedback_sheets"),
    path("gradebook/", gradebook.fill, name="gradebook"),
    path("graders/", frozen.freeze, name="freeze"),
    path("graders/release/", frozen.release, name="release_grader"),
    path("graders/<int:grader_id>.json", frozen.file, name="grader_file"),
    path("graders/<int:grader_id>/use/", frozen.use, name="use_grader"),
]

urlpatterns = [
    path("projects/<int:project_id>/export/", include(patterns)),
    path("graders/import/", frozen.import_file, name="import_grader"),
]
