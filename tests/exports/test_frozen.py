import base64
import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from grader.exports.errors import ExportError
from grader.exports.frozen import freeze, model_warning, parse_frozen, project_from, release
from grader.judges.models import Connection
from grader.projects.models import Project
from grader.runs.versions import Origin, adopt_guidance
from tests.api.clients import Api
from tests.support.factories import make_mark
from tests.support.runs import add_essays, run_to_the_end, shown
from tests.support.work import drain


def frozen_file(project, name="v1"):
    return bytes(freeze(project, name).data)


def unmarked_scores(project):
    return [shown(project)[f"e{number}"].score for number in range(8, 16)]


def test_an_imported_grader_scores_alike_whatever_the_new_projects_marks_say(graded, server, owner_client):
    adopt_guidance(graded, "Reward a counter-argument.", Origin.EDITED)
    run_to_the_end(graded)
    owner_client.post(reverse("exports:freeze", args=[graded.pk]), {"name": "v1"})
    file = owner_client.get(reverse("exports:grader_file", args=[graded.pk, graded.frozen_graders.get().pk]))

    owner_client.post(
        reverse("exports:import_grader"), {"file": SimpleUploadedFile("g.json", file.getvalue())}
    )
    later = Project.objects.latest("pk")
    for item in add_essays(later, 20)[:12]:
        make_mark(item, {"Ideas": 1, "Style": 1})
    server.reset()
    run_to_the_end(later)

    assert unmarked_scores(later) == pytest.approx(unmarked_scores(graded))
    assert later.runs.get().prompt.guidance == "Reward a counter-argument."
    assert model_warning(later) is None
    release(later)
    drain()
    assert max(unmarked_scores(later)) < max(unmarked_scores(graded))


def test_the_file_holds_no_work_id_key_or_address(graded, server):
    connection = Connection.objects.get()
    connection.set_key("sk-very-secret")
    connection.save()

    file = frozen_file(graded)

    everything = file + base64.b64decode(json.loads(file)["calibration"])
    for private in ("sk-very-secret", connection.sealed_key, server.url, "save time", '"e3"'):
        assert private.encode() not in everything


def test_another_model_behind_the_same_name_is_warned_of(graded, server, owner):
    api = Api(owner)
    version = api(f"POST /projects/{graded.pk}/graders", {"name": "v1"})
    file = api(f"GET /projects/{graded.pk}/graders/{version['id']}")
    later = Project.objects.get(pk=api("POST /graders/import", file)["id"])
    add_essays(later, 2)
    server.model = "quietly-upgraded"

    run = run_to_the_end(later)

    assert "now reports quietly-upgraded" in api(f"GET /projects/{later.pk}/runs/{run.pk}")["warning"]


def test_a_site_without_the_model_is_warned_before_any_run(graded, owner):
    grader = parse_frozen(frozen_file(graded))
    Connection.objects.update(model="another")

    assert f"calibrated with {grader.judge.model}" in model_warning(project_from(grader, owner))


def test_a_name_keeps_its_version_and_unlearned_marks_are_waited_for(graded):
    assert freeze(graded, "v1") == freeze(graded, "v1")
    make_mark(graded.items.get(key="e9"), {"Ideas": 1, "Style": 4})

    with pytest.raises(ExportError, match="still being learned"):
        freeze(graded, "v2")
    drain()
    with pytest.raises(ExportError, match="already called"):
        freeze(graded, "v1")


def test_a_model_that_has_scored_nothing_is_not_frozen_with_anothers_calibration(graded):
    Connection.objects.update(model="another")

    with pytest.raises(ExportError, match="Run again first"):
        freeze(graded, "v1")


def test_a_damaged_or_edited_file_is_refused(graded, owner):
    file = json.loads(frozen_file(graded))
    faults = [
        ({"format": "other"}, "not a frozen grader"),
        ({"calibration": file["calibration"][:-400]}, "damaged"),
        ({"calibration": "not base64"}, "damaged"),
        ({"rubric": {**file["rubric"], "task": "Another task."}}, "rubric was edited"),
        ({"encoder": "someone/else"}, "GRADER_ENCODER"),
        ({"reader": "0"}, "measured texts differently"),
    ]

    for change, cause in faults:
        with pytest.raises(ExportError, match=cause):
            project_from(parse_frozen(json.dumps(file | change).encode()), owner)

    assert Project.objects.count() == 1
