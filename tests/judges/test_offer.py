from django.urls import reverse

from grader.judges.choice import choice_for, choose
from grader.judges.models import Connection
from tests.support.factories import make_item


def test_a_connected_model_is_offered_before_scoring_until_a_judge_is_chosen(owner_client, project, server):
    make_item(project, "essay")
    overview = reverse("runs:overview", args=[project.pk])
    assert "A connected model adds" not in owner_client.get(overview).text
    model = Connection.objects.create(name="School model", base_url=server.url, model="large")
    assert "Use School model" in owner_client.get(overview).text

    chosen = owner_client.post(reverse("judges:choose", args=[project.pk]), {"judge": model.pk})

    assert (chosen.url, choice_for(project).connection) == (overview, model)
    choose(project, "built-in")
    assert "A connected model adds" not in owner_client.get(overview).text
