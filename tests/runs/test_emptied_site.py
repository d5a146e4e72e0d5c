"""A class added to a site whose tables the database last saw empty."""

import json

from django.db import connection

from grader.intake.loading import add_items
from grader.projects.models import Item
from grader.runs.models import Call, Prediction, Run
from tests.support.factories import make_mark
from tests.support.runs import add_essays, connect, run_to_the_end, scored


def test_it_is_scored_and_postgresql_learns_of_its_size(project, server):
    add_essays(project, 30, marked=5)
    project.items.all().delete()
    with connection.cursor() as cursor:
        cursor.execute("ANALYZE")

    connect(project, server)
    add_items(
        project, [{"id": f"e{n}", "text": f"Essay {n} is short. quality=0.{n % 10}"} for n in range(100)]
    )
    for number, item in enumerate(project.items.order_by("pk")[:10]):
        make_mark(item, {"Ideas": 1 + number // 3, "Style": 2})

    assert run_to_the_end(project).state == Run.State.DONE
    assert len(scored(project)) == 100
    if connection.vendor == "postgresql":
        for model in (Item, Call, Prediction):
            (plan,) = json.loads(model.objects.explain(format="json"))
            assert plan["Plan"]["Plan Rows"] > 20, model
