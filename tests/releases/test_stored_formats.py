"""Each release's database, backup, frozen grader and saved fit open with the results that it computed.

The sites were written on SQLite, so on PostgreSQL these tests also move a site between databases.
"""

import json
import lzma

import pytest
from django.core.management import call_command

from grader.exports.frozen import project_from, read_frozen
from grader.intake.loading import add_items
from grader.judges.choice import choose
from grader.judges.models import Connection
from grader.projects.models import Project
from grader.runs.models import Run
from grader.runs.versions import current_guidance
from predictions import Fit
from tests.releases import scenario
from tests.support.factories import make_mark
from tests.support.runs import run_to_the_end, scored, shown
from tests.support.site import Site
from tests.support.work import drain

RELEASE_DIRECTORIES = sorted(path.parent for path in scenario.FIXTURES_DIRECTORY.glob("*/expected.json.xz"))
# Results are rounded to four decimals, and another BLAS can change the last one.
TOLERANCE = 1.5e-4


@pytest.fixture(params=RELEASE_DIRECTORIES, ids=lambda directory: directory.name)
def release_directory(request):
    return request.param


@pytest.fixture
def expected(release_directory):
    return json.loads(lzma.decompress((release_directory / "expected.json.xz").read_bytes()))


@pytest.fixture
def restored_site(transactional_db, release_directory, settings):
    settings.SECRET_KEY = scenario.SECRET_KEY
    call_command("restore", release_directory / "backup.zip")


def assert_contains(actual, expected, path="root"):
    """`actual` equals `expected` within TOLERANCE, except that its objects may have further keys."""
    if isinstance(expected, dict):
        for key, value in expected.items():
            assert_contains(actual[key], value, f"{path}.{key}")
    elif isinstance(expected, list):
        assert len(actual) == len(expected), path
        for index, value in enumerate(expected):
            assert_contains(actual[index], value, f"{path}[{index}]")
    elif isinstance(expected, float):
        assert abs(actual - expected) <= TOLERANCE, path
    else:
        assert actual == expected, path


def test_a_backup_restores_with_the_same_results_feedback_and_verdict(restored_site, expected):
    assert_contains(scenario.take_snapshot(expected["token"]), expected["site"])


def test_a_database_migrates_with_the_same_results_feedback_and_verdict(
    transactional_db, release_directory, expected, tmp_path
):
    (tmp_path / "home").mkdir(mode=0o700)
    database = lzma.decompress((release_directory / "grader.sqlite3.xz").read_bytes())
    (tmp_path / "home/grader.sqlite3").write_bytes(database)
    with Site(tmp_path) as site:
        site.run("migrate")
        site.run("backup", tmp_path / "migrated.zip")
    call_command("restore", tmp_path / "migrated.zip")

    assert_contains(scenario.take_snapshot(expected["token"]), expected["site"])


def test_an_unfinished_run_finishes_with_its_stored_key_and_repeats_no_call(restored_site):
    project = Project.objects.get(title="Unfinished")
    calls = project.runs.get().calls.exclude(item=None)
    stored_calls = set(calls.filter(state="done").values_list("pk", "reply"))

    with scenario.serve_judge() as server:
        drain()

    assert project.runs.get().state == Run.State.DONE
    assert current_guidance(project) == scenario.GUIDANCE
    assert len(scored(project)) == 52
    assert stored_calls < set(calls.values_list("pk", "reply"))
    assert sum(not call.is_reflection for call in server.calls) == calls.count() - len(stored_calls)


def test_a_refit_uses_the_stored_replies_and_encoder_states(restored_site):
    project = Project.objects.get(title="Essays")
    Run.objects.filter(finished_at=None).update(state=Run.State.PAUSED)

    make_mark(project.items.get(key="e70"), dict.fromkeys(project.rubric.names, 2))
    drain()

    report = project.fits.latest("pk").report
    assert report["marks"] == 65
    assert report["total"]["stages"]["judge+encoder"]["ccc"] > 0.85
    assert len(scored(project)) == 80
    assert "welfare" in shown(project)["e0"].flag_names


def test_a_saved_fit_gives_the_same_predictions(release_directory, expected):
    fit = Fit.from_bytes((release_directory / "fit.safetensors").read_bytes())
    records = fit.predict(scenario.load_evidence(release_directory / "evidence.npz")).records()

    assert_contains({"records": records, "report": fit.report()}, expected["fit"])


def test_a_frozen_grader_gives_the_same_predictions(release_directory, expected):
    frozen = read_frozen(release_directory / "frozen-grader.json")
    evidence = scenario.load_evidence(release_directory / "evidence.npz")
    records = Fit.from_bytes(frozen.fit_bytes).predict(evidence).records()

    assert frozen.guidance == scenario.GUIDANCE
    assert_contains({"records": records}, expected["frozen_grader"])


@pytest.mark.models
def test_a_frozen_grader_gives_the_same_scores_from_the_texts(release_directory, expected, owner):
    project = project_from(read_frozen(release_directory / "frozen-grader.json"), owner)
    items = expected["site"]["Essays"]["items"][-8:]
    add_items(project, [{"id": item["id"], **item["work"]} for item in items])

    with scenario.serve_judge() as server:
        connection = Connection(name="Loopback", base_url=server.url, model=server.model)
        connection.set_key(scenario.API_KEY)
        connection.save()
        choose(project, connection)
        run_to_the_end(project)

    scores = [shown(project)[item["id"]].score for item in items]
    expected_scores = [record["score"] for record in expected["frozen_grader"]["records"][-8:]]
    # The states were computed in float32, and a processor with bfloat16 uses that instead.
    assert scores == pytest.approx(expected_scores, abs=0.02)
