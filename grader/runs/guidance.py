"""The page on which people read, edit, veto and reuse the judge's guidance."""

from django import forms
from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from grader.accounts.access import signed_in
from grader.accounts.models import User
from grader.judges.choice import choice_for
from grader.judges.interface import JudgeError
from grader.judges.models import Source
from grader.projects.access import project_view, visible_projects
from grader.projects.models import Project, Role
from grader.runs.control import RunError, estimate, start_run, unfinished_run
from grader.runs.estimates import Estimate
from grader.runs.guidance_history import history, source_of
from grader.runs.models import PromptVersion, Run, Standing
from grader.runs.rollouts import current_prompt
from grader.runs.teaching import has_enough_marks
from grader.runs.versions import adopt_guidance, adopted, carry_over, current_guidance
from predictions.evolution import MIN_MARKS

Origin = PromptVersion.Origin
MAX_LENGTH = 10_000
MOST_SOURCES = 30


@project_view(Role.VIEWER, to_change=Role.OWNER)
def guidance(request: HttpRequest, project: Project) -> HttpResponse:
    user, problem = signed_in(request), ""
    frozen = Standing.objects.filter(project=project).exclude(frozen_fit=None).exists()
    carry_over(project)
    if request.method == "POST":
        try:
            if frozen:
                raise RunError("This project uses a frozen grader, whose guidance cannot be changed.")
            if "learn" in request.POST:
                start_run(project, user, relearn=True, **_same_options(project))
                return redirect("runs:overview", project.pk)
            _change(project, user, request.POST.dict())
        except RunError as error:
            problem = str(error)
        except forms.ValidationError as error:
            problem = error.messages[0]
        else:
            messages.success(request, "Saved. Your rubric and approved grades are unchanged.")
            return redirect("runs:guidance", project.pk)
    version, prompt, run = adopted(project), current_prompt(project), unfinished_run(project)
    text = version.guidance if version else ""
    calls_a_model = choice_for(project).source in (Source.CONNECTION, Source.BUILT_IN)
    enough_marks = has_enough_marks(project)
    shaped = project.items.filter(pk__in=version.shaped if version else []).only("project", "key", "name")
    context = {
        "version": version,
        "text": text,
        "draft": request.POST.get("guidance", text),
        "source": source_of(version),
        "shaped": shaped.order_by("name", "key"),
        "history": history(project, version),
        "not_in_use_yet": prompt and prompt.guidance != text,
        "searching": run and run.stage == Run.Stage.EVOLVE,
        "applying": run and run.stage == Run.Stage.APPLY_GUIDANCE,
        "frozen": frozen,
        "calls_a_model": calls_a_model,
        "enough_marks": enough_marks,
        "min_marks": MIN_MARKS,
        "learning": _cost_of_learning(project) if calls_a_model and enough_marks and not run else None,
        "sources": _sources(project, user).only("title").order_by("-pk")[:MOST_SOURCES],
        "max_length": MAX_LENGTH,
        "problem": problem,
    }
    return render(request, "runs/guidance.html", context)


def _change(project: Project, user: User, posted: dict) -> None:
    if "reuse" in posted:
        source = forms.ModelChoiceField(_sources(project, user)).clean(posted["reuse"])
        if not (text := current_guidance(source)):
            raise RunError(f"“{source.title}” uses its rubric alone, so there is no guidance to reuse.")
        adopt_guidance(project, text, Origin.REUSED, author=user)
    elif "restore" in posted:
        version = forms.ModelChoiceField(project.prompt_versions.all()).clean(posted["restore"])
        adopt_guidance(project, version.guidance, Origin.EDITED, author=user, parent=version)
    elif "veto" in posted:
        adopt_guidance(project, "", Origin.EDITED, author=user)
    elif "guidance" in posted:
        typed = posted["guidance"].replace("\r\n", "\n")
        text = forms.CharField(max_length=MAX_LENGTH, required=False).clean(typed)
        if text != current_guidance(project):
            adopt_guidance(project, text, Origin.EDITED, author=user)


def _sources(project: Project, user: User) -> QuerySet[Project]:
    """The person's other projects of this kind that have had guidance."""
    guided = PromptVersion.objects.exclude(adopted_at=None).exclude(guidance="").values("project")
    others = visible_projects(user).exclude(pk=project.pk)
    return others.filter(pk__in=guided, rubric_data__kind=project.rubric.kind)


def _same_options(project: Project) -> dict:
    return dict(Standing.objects.filter(project=project).values("method", "use_encoder").first() or {})


def _cost_of_learning(project: Project) -> Estimate | None:
    try:
        return estimate(project, relearn=True)
    except JudgeError:
        return None
