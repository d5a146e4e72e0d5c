import csv
import io
import json

import pytest

from grader.intake.errors import IntakeError
from grader.intake.loading import load_comparison, load_items
from tests.support.factories import PAIR_RUBRIC, make_project

QUESTIONS = ["Why is the sky blue?", "What is a tide?"]


def as_csv(rows):
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerows([rows[0], *(row.values() for row in rows)])
    return text.getvalue()


def each(system, score, shape):
    return [shape(f"e{n}", question, f"{system} says {n}", score) for n, question in enumerate(QUESTIONS)]


def ragas(key, question, answer, score):
    given = {"user_input": question, "retrieved_contexts": ["One.", "Two."], "response": answer}
    return given | {"reference": "Truth", "faithfulness": score, "topic": "nature"}


def earlier_ragas(key, question, answer, score):
    given = {"question": question, "contexts": ["One.", "Two."], "answer": answer, "ground_truth": "Truth"}
    return given | {"faithfulness": score, "topic": "nature"}


def deepeval_run(key, question, answer, score):
    given = {"name": "test_case_0", "input": question, "actualOutput": answer, "expectedOutput": "Truth"}
    metrics = [{"name": "Faithfulness", "score": score, "threshold": 0.5}]
    return given | {"retrievalContext": ["One.", "Two."], "metricsData": metrics, "topic": "nature"}


def deepeval_dataset(key, question, answer, score):
    given = {"input": question, "actual_output": answer, "expected_output": "Truth", "context": ""}
    return given | {"retrieval_context": "One.|Two.", "metric.faithfulness": score, "topic": "nature"}


def promptfoo(key, question, answer, score):
    variables = {"query": question, "context": "One.\n\nTwo.", "expected": "Truth"}
    return {
        "provider": {"id": answer.split()[0]},
        "prompt": {"label": "{{query}}"},
        "promptIdx": int(answer.startswith("new")),
        "vars": variables,
        "testCase": {"vars": variables, "metadata": {"topic": "nature"}},
        "response": {"output": answer},
        "namedScores": {"faithfulness": score},
    }


def langsmith_frame(key, question, answer, score):
    given = {"inputs.question": question, "outputs.answer": answer, "outputs.contexts": ["One.", "Two."]}
    given |= {"reference.answer": "Truth", "feedback.faithfulness": score, "topic": "nature"}
    return given | {"example_id": key, "id": f"run of {answer}"}


def langsmith_download(key, question, answer, score):
    documents = [{"page_content": "One."}, {"page_content": "Two."}]
    cells = {
        "inputs": {"q": question},
        "reference_outputs": {"gold": "Truth"},
        "metadata": {"topic": "nature"},
    }
    cells |= {"outputs": {"output": answer, "documents": documents}}
    return {"id": key, "feedback.faithfulness": score} | {
        name: json.dumps(cell) for name, cell in cells.items()
    }


TOOLS = {
    "ragas.jsonl": (ragas, list),
    "ragas.csv": (ragas, as_csv),
    "earlier-ragas.json": (earlier_ragas, json.dumps),
    "deepeval.json": (deepeval_run, lambda rows: json.dumps({"testRunData": {"testCases": rows}})),
    "deepeval.csv": (deepeval_dataset, as_csv),
    "promptfoo.json": (promptfoo, lambda rows: json.dumps({"results": {"prompts": [{}], "results": rows}})),
    "promptfoo.jsonl": (promptfoo, list),
    "langsmith-frame.csv": (langsmith_frame, as_csv),
    "langsmith.csv": (langsmith_download, as_csv),
}
BACKGROUND = {"question": QUESTIONS[0], "reference": "Truth", "context": "One.\n\nTwo."}


@pytest.mark.parametrize("name", TOOLS)
def test_each_tools_files_join_as_they_are_with_their_judges_scores(pair_project, save, name):
    shape, write = TOOLS[name]
    a = save(f"a/old-{name}", write(each("old", 0.5, shape)))
    b = save(f"b/new-{name}", write(each("new", 0.75, shape)[::-1]))
    report = load_comparison(pair_project, a, b, roles={"metric.faithfulness": "share:helpfulness"})
    item = pair_project.items.get(work__question=QUESTIONS[0])
    assert item.work == BACKGROUND | {"answer_a": "old says 0", "answer_b": "new says 0"}
    assert (item.recorded, item.extra["topic"], item.name) == ({"helpfulness": [-0.5]}, "nature", "")
    assert (report.added, pair_project.name_a[:4]) == (2, "old-")
    assert report.notes[-1].endswith("A positive score means that A is better.")


@pytest.mark.parametrize("name", TOOLS)
def test_one_system_is_scored_against_a_rubric_from_the_same_files(project, save, name):
    shape, write = TOOLS[name]
    load_items(
        project, save(name, write(each("old", 0.5, shape))), roles={"metric.faithfulness": "share:Ideas"}
    )
    item = project.items.earliest("pk")
    assert (item.model_work, item.recorded) == (BACKGROUND | {"text": "old says 0"}, {"Ideas": [2.5]})
    assert not project.marks.exists()


def test_one_promptfoo_file_with_two_providers_is_a_comparison(pair_project, save):
    load_items(pair_project, save("both.jsonl", each("new", 1, promptfoo) + each("old", 1, promptfoo)))
    assert {item.work["answer_a"][:3] for item in pair_project.items.all()} == {"old"}
    assert (pair_project.name_a, pair_project.name_b) == ("[old] {{query}}", "[new] {{query}}")


def test_promptfoos_csv_keeps_a_failed_call_as_a_missing_answer(pair_project, save):
    table = (
        "question,[old] p,Status,Score,[new] p,Status,Score\nWhy?,Because.,PASS,1.00,Timed out,ERROR,0.00\n"
    )
    report = load_items(pair_project, save("both.csv", table))
    assert pair_project.items.get().work == {"question": "Why?", "answer_a": "Because.", "answer_b": ""}
    assert "B gave no answer to 1 question." in report.notes


def test_one_file_with_both_answers_states_the_sign(pair_project, save):
    report = load_items(pair_project, save("t.csv", "id,Response A,Response B,helpfulness\n1,Yes,No,−2\n"))
    item = pair_project.items.get()
    assert (item.work, item.grade_total) == ({"answer_a": "Yes", "answer_b": "No"}, -2)
    assert "A is better" in report.notes[0]


def test_duplicates_and_misses_are_reported(pair_project, save):
    a = save("a.csv", "id,question,answer\n1,Q1,x\n2,Q2,x\n2,Q2,x\n3,Q3,x\n3,Q3,y\n4,Q4,x\n6,Q6,x\n")
    b = save("b.csv", "id,question,answer\n1,q1,z\n2,Q2,z\n3,Q3,z\n5,Q5,z\n6,Another,z\n")
    report = load_comparison(pair_project, a, b)
    assert report.keys == {"1", "2"}
    assert report.notes[:-1] == [
        "Joined 2 pairs by id.",
        "Duplicates in A, a.csv, with the same answer, and used once (1): “2”.",
        "Duplicates in A, a.csv, with different answers, and left out (1): “3”.",
        "Only in A, a.csv, and left out (1): “4”.",
        "The same id for different questions, left out (1): “6”.",
        "Only in B, b.csv, and left out (1): “5”.",
    ]


def test_ids_that_are_only_row_numbers_give_way_to_the_questions(pair_project, save):
    a = save("a.csv", "id,question,answer\n1,Q1,a1\n2,Q2,a2\n")
    load_comparison(pair_project, a, save("b.csv", "id,question,answer\n1,Q2,b2\n2,Q1,b1\n"))
    assert {(i.work["answer_a"], i.work["answer_b"]) for i in pair_project.items.all()} == {
        ("a1", "b1"),
        ("a2", "b2"),
    }
    with pytest.raises(IntakeError, match="no id or question in common"):
        load_comparison(pair_project, a, save("c.csv", "id,question,answer\n9,Q9,c\n"))


def test_swapping_the_files_gives_the_exact_mirror(owner, save):
    header = "question,answer,context,ms,judge.helpfulness.1"
    old = save("old.csv", f"{header},helpfulness\nQ1,o1,Old.,5,4,1\nQ2,o2,Same.,6,1,\nQ3,,,7,,-2\n")
    new = save("new.csv", f"{header}\nQ3,n3,,7,5\nQ1,n1,New.,8,2\nQ2,n2,Same.,9,5\n")
    forward, backward = make_project(owner, PAIR_RUBRIC), make_project(owner, PAIR_RUBRIC)
    load_comparison(forward, old, new)
    load_comparison(backward, new, old)
    for one, other in zip(forward.items.order_by("pk"), backward.items.order_by("pk"), strict=True):
        swapped = {"answer_a": other.work["answer_b"], "answer_b": other.work["answer_a"]}
        assert (one.key, one.work, one.extra["a.ms"]) == (
            other.key,
            other.work | swapped,
            other.extra["b.ms"],
        )
        assert one.recorded == {name: [-score for score in scores] for name, scores in other.recorded.items()}
        assert one.grade_total == (other.grade_total and -other.grade_total)
    first = forward.items.get(work__question="Q1")
    assert (first.recorded, first.grade_total, first.work["context"]) == (
        {"helpfulness": [1]},
        1,
        "New.\n\nOld.",
    )


def test_other_files_rename_the_systems_and_the_same_files_keep_a_persons_names(pair_project, save):
    def load(a, b, edit=""):
        files = [save(f"{name}.jsonl", each(name + edit, 1, ragas)) for name in (a, b)]
        load_comparison(pair_project, *files)
        pair_project.refresh_from_db()
        return pair_project.name_a, pair_project.name_b

    assert load("v1", "v2") == ("v1", "v2")
    pair_project.name_b = "Candidate"
    pair_project.save()
    assert load("v1", "v2", edit=" mended") == ("v1", "Candidate")
    assert load("v3", "v1") == ("v3", "v1")
