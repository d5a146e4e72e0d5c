"""Every page's address, in a project that has one of everything."""

import json
from types import SimpleNamespace

from django.urls import URLResolver, get_resolver, reverse

from grader.accounts.models import AccountLink
from grader.exports.frozen import freeze
from grader.intake.models import Student, Upload
from grader.projects.models import Audit, Invitation, Role
from tests.support.factories import make_item, make_mark, make_project, make_user
from tests.support.runs import connect, run_to_the_end

FOR_COMPARISONS = {"reports:verdict", "reports:verdict_file", "reports:draw_audit"}
PRIVATE = "Quokka"


def page_routes(patterns=None, namespace="", arguments=()):
    """Each URL's name and the names of its arguments."""
    for entry in get_resolver().url_patterns if patterns is None else patterns:
        names = (*arguments, *entry.pattern.converters)
        if isinstance(entry, URLResolver):
            yield from page_routes(
                entry.url_patterns, f"{entry.namespace}:" if entry.namespace else namespace, names
            )
        elif not entry.callback.__module__.startswith("ninja."):
            yield f"{namespace}{entry.name}", names


def furnished(owner, rubric, server):
    """A scored project with one of everything that a route can name."""
    project = make_project(owner, rubric)
    work = dict.fromkeys(rubric.task_kind.answer_fields, f"{PRIVATE} essay.") | {"question": "Why?"}
    item, audited = (make_item(project, f"{PRIVATE}-{n}", work, name=PRIVATE) for n in range(2))
    make_mark(item, dict.fromkeys(rubric.names, 1), owner)
    model = connect(project, server)
    run = run_to_the_end(project, rollouts=1)
    grader = freeze(project, "v1")
    audit = Audit.objects.create(project=project, purpose=Audit.Purpose.TRUST)
    audit.items.add(audited)
    Invitation.issue(project=project, role=Role.VIEWER)
    ids = {
        "project_id": project.pk,
        "item_id": item.pk,
        "run_id": run.pk,
        "grader_id": grader.pk,
        "audit_id": audit.pk,
        "connection_id": model.pk,
        "invitation_id": project.invitations.get().pk,
        "user_id": make_user(f"member-{project.pk}", project, Role.VIEWER).pk,
        "student_id": Student.objects.create(project=project, name=PRIVATE).pk,
        "upload_id": Upload.objects.create(project=project, user=owner, purpose=Upload.Purpose.TABLE).pk,
        "mark_id": item.grade_id,
    }
    return SimpleNamespace(project=project, item=item, ids=ids, file=json.loads(bytes(grader.data)))


def page_url(site, name, arguments, who, **changed):
    known = (site.pairs if name in FOR_COMPARISONS else site.essays).ids | {"rest": "nothing"} | changed
    if "token_id" in arguments:
        known["token_id"] = site.people.get(who, site.people["owner"]).api_tokens.get().pk
    if "secret" in arguments:
        is_invitation = name == "projects:join"
        known["secret"] = (
            Invitation.issue(project=site.theirs, role=Role.VIEWER) if is_invitation else AccountLink.issue()
        )
    return reverse(name, kwargs={argument: known[argument] for argument in arguments})
