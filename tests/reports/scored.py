"""Small projects, scored by the real method from recorded judge columns."""

import numpy as np

from grader.projects.marks import add_marks
from grader.projects.models import Item, Mark
from grader.review.audits import awaiting
from grader.runs.fitting import refit
from grader.runs.reading import read_items
from tests.support.factories import PAIR_RUBRIC, make_project

SENTENCE = "Uniforms save time in the morning, and they spare pupils a daily contest over clothes."


def scored(project):
    read_items(project, encoder=False)
    return refit(project)


def add_items(project, rows):
    items = []
    for key, work, fields in rows:
        items.append(Item(project=project, key=key, **fields))
        items[-1].set_work(work)
    project.touch()
    return Item.objects.bulk_create(items)


def scored_class(project, count=40, marked=20):
    """The judge is right about Ideas and random about Style. Returns each item's true scores, by item."""
    random = np.random.default_rng(0)
    truths = [{"Ideas": 1 + number % 4, "Style": 1 + number // 2 % 2} for number in range(count)]
    rows = [
        (
            f"essay-{number}",
            {"text": f"{SENTENCE} This is essay {number}."},
            {
                "recorded": {"Ideas": [truth["Ideas"]], "Style": [int(random.integers(1, 5))]},
                "extra": {"section": "<b>north</b>" if number % 5 else "south", "seat": f"seat {number}"},
            },
        )
        for number, truth in enumerate(truths)
    ]
    truth = dict(zip(add_items(project, rows), truths, strict=True))
    mark_all(project, dict(list(truth.items())[:marked]), chosen=Mark.Chosen.IMPORTED)
    scored(project)
    return truth


def mark_all(project, scores_by_item, **fields):
    marks = [
        Mark(item=item, scores=scores, **{"blind": True, **fields}) for item, scores in scores_by_item.items()
    ]
    add_marks(project, marks)


def pair_rows(count, lean):
    """People lean by `lean`, and the judge favours A whatever they think. `human` is for tests alone."""
    random = np.random.default_rng(1)
    for number in range(count):
        human = int(np.clip(round(random.normal(lean, 0.9)), -2, 2))
        judged = np.clip(np.round(0.5 * human + 1 + random.normal(0, 0.4, 2)), -2, 2).tolist()
        yield {
            "id": f"q{number}",
            "question": f"Question {number}?",
            "answer_a": f"The old answer to {number}." + " More." * int(random.integers(9)),
            "answer_b": f"The new answer to {number}." + " More." * int(random.integers(9)),
            "judged": judged,
            "human": human,
            "topic": ["billing", "<i>login</i>"][number % 2],
        }


def scored_comparison(owner, rows):
    """Returns the project, and people's true preference by key."""
    project, rows = make_project(owner, PAIR_RUBRIC), list(rows)
    add_items(
        project,
        [
            (
                row["id"],
                {field: row[field] for field in ("question", "answer_a", "answer_b")},
                {"recorded": {"helpfulness": row["judged"]}, "extra": {"topic": row["topic"]}},
            )
            for row in rows
        ],
    )
    scored(project)
    return project, {row["id"]: row["human"] for row in rows}


def label_audit(project, truth, most=None):
    labels = {item: {"helpfulness": truth[item.key]} for item in awaiting(project).order_by("pk")[:most]}
    mark_all(project, labels, chosen=Mark.Chosen.RANDOM)
