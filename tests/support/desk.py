"""A scored class, and a person at the marking desk, through HTTP."""

import uuid

from django.urls import reverse
from lxml import html

from grader.runs.fitting import refit
from grader.runs.reading import read_items
from tests.support.model_calls import judgement
from tests.support.model_server import ModelServer
from tests.support.runs import add_essays, connect, run_to_the_end


def score_class(project, count=14, marked=8, script=None):
    """Returns the unmarked items."""
    items = add_essays(project, count, marked=marked)
    judge(project, script)
    return items[marked:]


def judge(project, script=None):
    with ModelServer(script or judgement) as server:
        connect(project, server)
        run_to_the_end(project, evolve=False, rollouts=2 if project.rubric.task_kind.mirrored else 1)


def worried_by(number):
    def script(call):
        concern = {"risk": "distress", "quote": "uniforms save time", "reason": "The writer sounds unsafe."}
        return judgement(call, concern=concern if call.text.startswith(f"Essay {number} ") else None)

    return script


def catch_up(project):
    read_items(project, encoder=False)
    refit(project)


def url(name, project, *ids):
    return reverse(f"review:{name}", args=[project.pk, *ids])


def page_of(response):
    assert response.status_code == 200
    return html.fromstring(response.content.decode())


class Sheet:
    """The form for one item, as a browser would send it."""

    def __init__(self, client, project, response):
        self.client, self.project, self.page = client, project, page_of(response)
        self.form = next(iter(self.page.find_class("sheet")), None)
        self.token = uuid.uuid4().hex

    @property
    def item(self):
        return None if self.form is None else self.project.items.get(pk=self.form.get("data-item"))

    @property
    def fields(self):
        return dict(self.form.form_values())

    @property
    def scores(self):
        return [float(value) for name, value in self.fields.items() if name.startswith("score-") and value]

    @property
    def text(self):
        return self.page.text_content()

    def save(self, *scores, **fields):
        given = {f"score-{place}": score for place, score in enumerate(scores)}
        sent = self.fields | {"token": self.token, "action": "save"} | given | fields
        return self.client.post(url("save", self.project), sent)


def open_desk(client, project, name, *ids):
    return Sheet(client, project, client.get(url(name, project, *ids)))


def start_queue(client, project, minutes=60):
    return Sheet(client, project, client.post(url("queue", project), {"minutes": minutes}, follow=True))


def other_than(scores):
    return [4 if score < 3 else 1 for score in scores]
