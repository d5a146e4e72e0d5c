"""One item: exactly what a model sees of it, and every way to mend it."""

import re

from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from grader.intake import fixes, handins
from grader.intake.documents import Extract
from grader.intake.errors import IntakeError
from grader.intake.mapping import label_of
from grader.intake.models import Handin
from grader.intake.names.removing import PLACEHOLDERS
from grader.intake.text import clean
from grader.intake.views.receiving import received, receives_files
from grader.projects.access import project_view
from grader.projects.models import Item, Project, Role
from grader.queries import row_ids

MOST_NAMES = 50


@project_view(Role.VIEWER, to_change=Role.OWNER)
@receives_files
def item(request: HttpRequest, project: Project, item_id: int) -> HttpResponse:
    found, error = get_object_or_404(project.items, pk=item_id), ""
    if request.method == "POST":
        try:
            messages.success(request, _change(request, project, found))
            return redirect("intake:item", project.pk, found.pk)
        except IntakeError as refusal:
            error = str(refusal)
            found.refresh_from_db()
    seen, kind = found.model_work, project.rubric.task_kind
    open_cases = Handin.needing_a_look(project).exclude(item=found)
    context = {
        "item": found,
        "error": error,
        "handin": handins.handin_of(project, found),
        "fields": [
            (label_of(name), PLACEHOLDERS.split(seen[name])) for name in kind.fields if seen.get(name)
        ],
        "versions": found.versions.order_by("pk"),
        "editable": kind.answer_fields == ("text",),
        "graded_another_text": found.grade and found.grade.work_digest != found.digest,
        "listed": project.students.filter(item=found).first(),
        "without_work": project.students.filter(item=None).order_by("name")[:1000],
        "next_case": open_cases.filter(pk__gt=found.pk).order_by("pk").first()
        or open_cases.order_by("pk").first(),
    }
    return render(request, "intake/item.html", context)


@project_view(Role.OWNER)
@receives_files
def missing_work(request: HttpRequest, project: Project, student_id: int) -> HttpResponse:
    student, error = get_object_or_404(project.students, pk=student_id, item=None), ""
    if request.method == "POST":
        try:
            label, read = _new_work(request, project)
            with transaction.atomic():
                opened = fixes.open_item_for(project, student)
                fixes.replace_work(project, opened, label, read)
            messages.success(request, f"{student.name}’s work is added.")
            return redirect("intake:item", project.pk, opened.pk)
        except IntakeError as refusal:
            error = str(refusal)
    return render(request, "intake/paste.html", {"student": student, "error": error})


def _change(request: HttpRequest, project: Project, found: Item) -> str:
    form = request.POST
    match form.get("action"):
        case "use":
            fixes.use_versions(project, found, row_ids(*form.getlist("version")))
            return "This is now the work to score."
        case "replace":
            fixes.replace_work(project, found, *_new_work(request, project))
            return "This is now the work to score."
        case "keep":
            fixes.keep_as_is(found)
            return "Kept as it is."
        case "leave-out":
            fixes.set_left_out(project, found, True)
            return f"{found.label} is left out: not sent to any model, and not counted."
        case "bring-back":
            fixes.set_left_out(project, found, False)
            return f"{found.label} is back in."
        case "names":
            hidden, kept = _names(form.get("hidden", "")), _names(form.get("kept", ""))
            fixes.set_names(project, found, form.get("name", found.name), hidden, kept)
            return "The names are saved."
        case "assign" if student := project.students.filter(pk__in=row_ids(*form.getlist("student"))).first():
            fixes.assign(project, found, student)
            return f"This is now {student.name}’s work."
    raise IntakeError("Nothing was chosen, so nothing has changed.")


def _new_work(request: HttpRequest, project: Project) -> tuple[str, Extract]:
    if project.rubric.task_kind.answer_fields != ("text",):
        raise IntakeError("To change these answers, add their files again.")
    if files := received(request, "file"):
        return files[0].name, fixes.from_file(files[0])
    return "Typed text", fixes.typed(request.POST.get("text", ""))


def _names(typed: str) -> list[str]:
    return [name.strip()[:200] for name in re.split(r"[,\n]", clean(typed)) if name.strip()][:MOST_NAMES]
