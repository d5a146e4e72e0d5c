"""Which judge a project uses, and the consent that a remote one needs."""

import os
from collections import OrderedDict
from threading import Lock

from django.db import transaction
from django.db.models import Q, QuerySet

from grader.accounts.models import User
from grader.judges.addresses import ConnectionProblem, clean_address, clean_key
from grader.judges.interface import Action, Judge, JudgeError, Usage
from grader.judges.models import MAX_CONCURRENCY, Choice, Connection, Consent, Source
from grader.projects.models import Item, Project
from predictions.kinds import Work
from predictions.prompts import estimate_tokens, expected_reply_tokens, scoring_prompt
from predictions.rubric import Rubric

ITEMS_SAMPLED = 500
JUDGES_KEPT = 32

_judges: OrderedDict[str, Judge] = OrderedDict()
_judges_lock = Lock()


def choice_for(project: Project) -> Choice:
    """Until someone chooses: the scores that came with the items, or else the built-in judge."""
    if choice := Choice.objects.select_related("connection").filter(project=project).first():
        return choice
    source = Source.RECORDED if has_recorded_scores(project) else Source.BUILT_IN
    return Choice(project_id=project.pk, source=source)


def has_recorded_scores(project: Project) -> bool:
    ids = project.items.values("pk")
    # Judge columns come a file at a time, so the two ends tell without reading a large project through.
    ends = Q(pk__in=ids.order_by("pk")[:ITEMS_SAMPLED]) | Q(pk__in=ids.order_by("-pk")[:ITEMS_SAMPLED])
    return Item.objects.filter(ends).exclude(recorded={}).exists()


@transaction.atomic
def choose(
    project: Project, judge: Connection | str, *, consent: bool = False, user: User | None = None
) -> None:
    """`judge` is a connection, or a source that needs none. Pass `consent` only on a person's own word."""
    connection = judge if isinstance(judge, Connection) else None
    if connection and consent:
        give_consent(project, connection, user)
    source = Source.CONNECTION if connection else Source(str(judge))
    before = choice_for(project)
    Choice.objects.update_or_create(project=project, defaults={"source": source, "connection": connection})
    if (before.source, before.connection) != (source, connection):
        project.touch()


def give_consent(project: Project, connection: Connection, user: User | None) -> None:
    if needs_consent(project, connection):
        Consent.objects.create(project=project, destination=connection.destination, given_by=user)


def needs_consent(project: Project, connection: Connection) -> bool:
    return connection.is_remote and not project.consents.filter(destination=connection.destination).exists()


def offered_connections(project: Project, user: User) -> QuerySet[Connection]:
    offered = Connection.objects.exclude(model="").order_by("name", "pk")
    if user.is_admin:
        return offered
    in_use = Choice.objects.filter(project=project).values("connection")
    return offered.filter(Q(from_command_line=False) | Q(pk__in=in_use))


def judge_on(connection: Connection | None, project: Project) -> Judge:
    """The judge on this connection (None: the built-in one), if the project's work may go there."""
    if connection is None:
        from grader.judges.builtin import BuiltInJudge

        return BuiltInJudge()
    if needs_consent(project, connection):
        raise JudgeError(
            f"Nobody has agreed to send this project's work to {connection.destination}. "
            "The project's owner can do that on its Model page.",
            Action.PAUSE,
        )
    from grader.judges.connected import ConnectedJudge

    # A judge keeps its sockets, and what it has learned of the server, until the connection is edited.
    settings = repr([getattr(connection, field.attname) for field in Connection._meta.concrete_fields])
    with _judges_lock:
        judge = _judges[settings] = _judges.get(settings) or ConnectedJudge(connection)
        _judges.move_to_end(settings)
        if len(_judges) > JUDGES_KEPT:
            _judges.popitem(last=False)
    return judge


@transaction.atomic
def connection_for_command_line(base_url: str, model: str, concurrency: int | None = None) -> Connection:
    """The same address and model give the same connection. Raises ConnectionProblem."""
    base_url, model = clean_address(base_url), model.strip()
    if not 0 < len(model) <= 255 or not model.isprintable():
        raise ConnectionProblem("Give the model's name as the server lists it.")
    if concurrency is not None and not 1 <= concurrency <= MAX_CONCURRENCY:
        raise ConnectionProblem(f"The concurrency must be from 1 to {MAX_CONCURRENCY}.")
    named = {"base_url": base_url, "model": model, "from_command_line": True}
    connection = Connection.objects.filter(**named).first() or Connection(name=model[:200], **named)
    connection.concurrency = concurrency or connection.concurrency
    if key := clean_key(os.environ.get("GRADER_API_KEY", "")):
        connection.set_key(key)
    connection.save()
    return connection


def estimated_usage(rubric: Rubric, work: Work, guidance: str = "") -> Usage:
    """For one scoring call, leaving out any reasoning that the model does first."""
    prompt = scoring_prompt(rubric, work, guidance)
    return Usage(estimate_tokens(prompt.shared + prompt.own), 0, expected_reply_tokens(rubric))
