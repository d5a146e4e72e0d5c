"""python -m tests.releases.generate RELEASE

Writes the directory tests/releases/RELEASE, which holds each stored format as the checked-out code writes it
and the results that this code computes from them. Run it once for each release; never replace its output.
"""

import json
import lzma
import os
import sys
from pathlib import Path

import django

os.environ |= {"DJANGO_SETTINGS_MODULE": "tests.settings", "TEST_DATABASE_URL": ""}
django.setup()

from django.conf import settings  # noqa: E402
from django.core.management import call_command  # noqa: E402
from django.db import connection  # noqa: E402

import predictions  # noqa: E402
from grader import samples  # noqa: E402
from grader.exports.frozen import freeze  # noqa: E402
from grader.intake.loading import add_items, load_items, read_rubric  # noqa: E402
from grader.judges.choice import choose  # noqa: E402
from grader.judges.models import Connection  # noqa: E402
from grader.migrating import migrate  # noqa: E402
from grader.review.models import Feedback  # noqa: E402
from grader.runs import control  # noqa: E402
from grader.runs.distributions import full_predictions  # noqa: E402
from grader.runs.results import current_fit  # noqa: E402
from grader.runs.versions import current_guidance  # noqa: E402
from tests.api.clients import Api  # noqa: E402
from tests.releases import scenario  # noqa: E402
from tests.support.factories import make_project, make_user  # noqa: E402
from tests.support.model_server import MODEL  # noqa: E402
from tests.support.runs import run_to_the_end  # noqa: E402
from tests.support.work import drain, step  # noqa: E402


def build_rubric(title):
    sample = read_rubric(samples.FOLDER / "class/rubric.toml").to_dict()
    return predictions.Rubric.from_dict(sample | {"title": title, "criteria": sample["criteria"][:2]})


def build_rows(rubric, row_count, mark_count):
    """Rows of an items file. Each sample essay gives two: its first third, and the remainder."""
    texts = []
    for line in (samples.FOLDER / "class/items.jsonl").read_text().splitlines():
        words = json.loads(line)["text"].split(" ")
        texts += [" ".join(words[: len(words) // 3]), " ".join(words[len(words) // 3 :])]
    rows = [{"id": f"e{index}", "text": text} for index, text in enumerate(texts[:row_count])]
    for row in rows[:mark_count]:
        row |= dict.fromkeys(rubric.names, 1 + round(3 * scenario.compute_quality(row["text"])))
    return rows


def create_essays(owner, judge):
    """Encoder states, adopted guidance, grade boundaries, a welfare concern and a person's feedback."""
    project = make_project(owner, build_rubric("Essays"), boundaries=[{"name": "Pass", "total": 5}])
    add_items(project, build_rows(project.rubric, 80, 64))
    choose(project, judge)
    run_to_the_end(project, use_encoder=True)
    assert current_guidance(project) == scenario.GUIDANCE
    item = project.items.get(key="e1")
    Feedback.objects.create(
        item=item,
        author=owner,
        text="Your second reason needs an example.",
        written_for=[item.grade.scores[name] for name in project.rubric.names],
        work_digest=item.digest,
    )
    return project


def create_comparison(owner, judge, api):
    """Scored by the paper's MLP alone, with a finished audit."""
    directory = samples.FOLDER / "comparison"
    rubric = read_rubric(directory / "rubric.toml").to_dict() | {"title": "Comparison"}
    project = make_project(owner, predictions.Rubric.from_dict(rubric))
    load_items(project, directory / "items.jsonl")
    choose(project, judge)
    run_to_the_end(project, evolve=False, method="paper")
    audit = api(f"POST /projects/{project.pk}/audits", {"size": 20})
    marks = [
        {"item": key, "scores": dict.fromkeys(project.rubric.names, -(index % 3)), "audit": True}
        for index, key in enumerate(audit["awaiting"])
    ]
    api(f"POST /projects/{project.pk}/marks", {"marks": marks})
    drain()


def create_unfinished(owner, judge):
    """Its run is still running, with a reflection of its prompt evolution waiting in the ledger."""
    project = make_project(owner, build_rubric("Unfinished"))
    add_items(project, build_rows(project.rubric, 52, 40))
    choose(project, judge)
    run = control.start_run(project, owner, use_encoder=False)
    while not run.calls.exclude(brief="").exists():
        assert step()


def write_fit(directory, project):
    """Writes a `Fit.to_bytes` file of the paper's method and its evidence. Returns its predictions."""
    items = list(project.items.order_by("pk"))
    evidence = full_predictions(current_fit(project), items).evidence
    marks = [predictions.Mark(item.key, item.grade.scores) for item in items if item.grade]
    fit = predictions.fit(project.rubric, evidence, marks, method="paper", boundaries=[5])
    (directory / "fit.safetensors").write_bytes(fit.to_bytes())
    scenario.save_evidence(directory / "evidence.npz", evidence)
    return {"records": fit.predict(evidence).records(), "report": fit.report()}


def write_frozen_grader(directory, project):
    """Writes the project's frozen grader. Returns its predictions for the stored evidence."""
    data = bytes(freeze(project, "v1").data)
    (directory / "frozen-grader.json").write_bytes(data)
    fit = predictions.Fit.from_bytes(current_fit(project).data).frozen()
    assert any(0 < calibration.share < 1 for calibration in fit.model.estimator.calibrations)
    return {"records": fit.predict(scenario.load_evidence(directory / "evidence.npz")).records()}


def write_site(directory):
    call_command("backup", directory / "backup.zip")
    with connection.cursor() as cursor:
        cursor.execute("VACUUM INTO %s", [str(settings.GRADER_HOME / "copy")])
    database = (settings.GRADER_HOME / "copy").read_bytes()
    (directory / "grader.sqlite3.xz").write_bytes(lzma.compress(database))


def generate_fixtures(directory):
    settings.SECRET_KEY, settings.ALLOWED_HOSTS = scenario.SECRET_KEY, ["testserver"]
    directory.mkdir()
    migrate()
    owner = make_user("owner", is_admin=True)
    api = Api(owner)
    with scenario.serve_judge() as server:
        judge = Connection(name="Loopback", base_url=server.url, model=MODEL)
        judge.set_key(scenario.API_KEY)
        judge.save()
        essays = create_essays(owner, judge)
        create_comparison(owner, judge, api)
        expected = {"token": api.token, "fit": write_fit(directory, essays)}
        expected["frozen_grader"] = write_frozen_grader(directory, essays)
        create_unfinished(owner, judge)
    write_site(directory)
    expected["site"] = scenario.take_snapshot(api.token)
    encoded = json.dumps(expected, default=lambda array: array.tolist()).encode()
    (directory / "expected.json.xz").write_bytes(lzma.compress(encoded))


if __name__ == "__main__":
    generate_fixtures(Path(scenario.FIXTURES_DIRECTORY, sys.argv[1]))
