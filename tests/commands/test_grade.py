"""`grader grade`, with its real worker, against a loopback model server."""

import json
import random
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from grader.exports.frozen import freeze
from grader.projects.models import Project
from predictions.metrics import ccc
from tests.support.model_calls import QUOTA_SPENT, REFUSAL, WRONG_KEY, ordinary
from tests.support.model_server import ModelServer

pytestmark = pytest.mark.django_db(transaction=True)

RUBRIC = 'title = "Quiz"\nkind = "{kind}"\n[[criteria]]\nname = "overall"\nmin = {low}\nmax = 4\nstep = 1\n'


def essays(count=30, marked=12, judged=False):
    rng = random.Random(1)
    rows = []
    for number in range(count):
        level = rng.randrange(5)
        row = {
            "id": f"e{number}",
            "text": f"Essay {number} argues its case, with quality={level / 4} overall.",
        }
        row["overall"] = level if number < marked else None
        if judged:
            row |= {f"judge.overall.{k}": min(level + rng.random(), 4) for k in (1, 2)}
        rows.append(row | {"truth": level})
    return rows


@pytest.fixture
def grade(tmp_path):
    def graded(rows, *options, kind="score"):
        items, rubric, out = (tmp_path / name for name in ("items.jsonl", "rubric.toml", "out.jsonl"))
        items.write_text("".join(json.dumps(row) + "\n" for row in rows))
        rubric.write_text(RUBRIC.format(kind=kind, low=-4 if kind == "pair" else 0))
        said, code = StringIO(), 0
        try:
            arguments = [items, "--rubric", rubric, "--out", out, "--no-encoder", *options]
            call_command("grade", *map(str, arguments), stdout=said, stderr=said)
        except CommandError as error:
            code = error.returncode
            said.write(str(error))
        results = [json.loads(line) for line in out.read_text().splitlines()] if out.exists() else None
        return code, results, said.getvalue()

    return graded


@pytest.fixture
def server():
    server = ModelServer(ordinary)
    server.start()
    yield server
    server.stop()


def on(server):
    return "--base-url", server.url, "--model", "scripted", "--no-evolve"


@pytest.mark.parametrize("method", ["grader", "paper"])
def test_recorded_judge_columns_give_distributions_with_no_call(grade, method):
    rows = essays(judged=True)
    code, results, _ = grade(rows, "--method", method)
    assert code == 0
    assert [(result["id"], result["mark"]) for result in results] == [(r["id"], r["overall"]) for r in rows]
    assert ccc([row["truth"] for row in rows], [result["score"] for result in results]) > 0.8
    for result in results:
        assert result["values"] == [0, 1, 2, 3, 4]
        assert sum(result["probs"]) == pytest.approx(1, abs=1e-3)
        assert result["level"] == round(result["score"])
        assert result["criteria"]["overall"]["score"] == pytest.approx(result["score"])


def test_swapped_answers_give_mirrored_scores(grade):
    def pairs(sign):
        for row in essays(judged=True):
            answers = [row["text"], "A plain answer that is the same each time."][::sign]
            numbers = {
                name: v if v is None else sign * (v - 1) for name, v in row.items() if "overall" in name
            }
            yield {"id": row["id"], "answer_a": answers[0], "answer_b": answers[1], **numbers}

    one_way, other_way = (grade(pairs(sign), kind="pair")[1] for sign in (1, -1))
    assert [-result["score"] for result in other_way] == pytest.approx(
        [result["score"] for result in one_way]
    )


def test_a_grown_file_resumes_and_pays_only_for_what_is_new(grade, server):
    grade(essays(30), *on(server), "--rollouts", "1")
    code, results, _ = grade(essays(33), *on(server), "--rollouts", "1")
    assert (code, len(results), len(server.calls), Project.objects.count()) == (0, 33, 33, 1)


@pytest.mark.parametrize("smaller", [essays(20, judged=True), essays(marked=5, judged=True)])
def test_a_file_that_lost_items_or_marks_leaves_the_earlier_project_alone(grade, smaller):
    grade(essays(judged=True))
    _, results, _ = grade(smaller)
    assert [result["mark"] for result in results] == [row["overall"] for row in smaller]
    earlier, _ = Project.objects.order_by("pk")
    assert (earlier.items.count(), earlier.marks.count()) == (30, 12)


def test_a_failed_or_empty_item_has_no_score_and_the_rest_are_written(grade, server):
    server.script = lambda call: REFUSAL if "Essay 20 " in call.text else ordinary(call)
    code, results, said = grade([*essays(), {"id": "blank", "text": " "}], *on(server))
    assert code == 1
    assert "1 item: The model refused to answer." in said
    assert [result["id"] for result in results if result["score"] is None and result["error"]] == [
        "e20",
        "blank",
    ]


def test_a_spent_quota_gives_no_made_up_scores_and_the_same_command_finishes(grade, server):
    server.script = lambda call: QUOTA_SPENT
    code, results, said = grade(essays(), *on(server))
    assert (code, {result["score"] for result in results}) == (1, {None})
    assert "paused" in said
    server.script = ordinary
    assert grade(essays(), *on(server))[0] == 0


def test_a_key_in_the_environment_sends_nothing_anywhere(grade, server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-test")
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    assert grade(essays(judged=True))[0] == 0
    assert not server.calls


def test_with_no_judge_and_no_marks_nothing_is_guessed(grade):
    code, results, _ = grade(essays(marked=0), "--judge", "none")
    assert (code, {result["score"] for result in results}) == (1, {None})


@pytest.mark.parametrize(
    ("change", "options", "cause"),
    [
        ({"overall": 9}, (), "3"),
        ({}, ("--model", "m"), "--base-url"),
        ({}, ("--column", "x"), "NAME=ROLE"),
        ({}, ("--rollouts", "0"), "1 to 20"),
    ],
)
def test_bad_input_exits_2_and_leaves_nothing_behind(grade, change, options, cause):
    rows = essays()
    rows[2] |= change
    code, results, said = grade(rows, *options)
    assert (code, results, Project.objects.count()) == (2, None, 0)
    assert cause in said


def test_the_results_folder_is_made_and_idle_stages_print_nothing(grade, tmp_path, capsys):
    out = tmp_path / "new" / "results.csv"
    assert grade(essays(judged=True), "--out", out)[0] == 0
    assert len(out.read_text().splitlines()) == 31
    assert "local models" not in capsys.readouterr().err


def test_a_refused_key_names_the_variable_that_is_read(grade, server):
    server.script = lambda call: WRONG_KEY
    code, results, said = grade(essays(), *on(server))
    assert code == 1
    assert all("refused the API key" in result["error"] for result in results)
    assert "GRADER_API_KEY" in said


def test_a_frozen_grader_scores_alike_and_never_falls_back_on_another_judge(grade, server, tmp_path):
    _, first, _ = grade(essays(), *on(server), "--rollouts", "1")
    frozen, out = tmp_path / "frozen.json", tmp_path / "again.jsonl"
    frozen.write_bytes(freeze(Project.objects.get(), "v1").data)
    command = ["grade", tmp_path / "items.jsonl", "--grader", frozen, "--out", out, "--no-encoder"]

    with pytest.raises(CommandError, match="calibrated with scripted") as refusal:
        call_command(*map(str, command))
    assert (refusal.value.returncode, Project.objects.count()) == (2, 1)

    call_command(*map(str, command), *on(server), "--rollouts", "1")
    assert json.loads(out.read_text().splitlines()[-1])["score"] == pytest.approx(first[-1]["score"])
