"""Which marked items a search for guidance learns from, and whether a run should search at all."""

from collections import defaultdict
from statistics import fmean

from django.db.models import F, Q, QuerySet

from grader.projects.marks import teaching_marks, usable_scores
from grader.projects.models import Audit, Item, Mark, Project
from grader.runs.models import EvolutionExample, PromptVersion, Reading, Run
from grader.runs.results import current_fit, predictions_of
from grader.runs.versions import adopted
from predictions.evolution import MIN_MARKS, Example

# Well above the most that a search uses, so that it has enough once the unfit are left out.
MOST_CANDIDATES = 900
# From about this many marks on, reviewing is the better use of a person's time.
ENOUGH_MARKS = 20


def marked_items(project: Project) -> QuerySet[Item]:
    return Item.objects.filter(pk__in=teaching_marks(project).values("item"))


def marked_count(project: Project) -> int:
    return teaching_marks(project).values("item").distinct().count()


def marks_to_aim_for(ready: int) -> int:
    return min(ENOUGH_MARKS, ready // 3)


def teachers(project: Project) -> QuerySet[Item]:
    """Marked items that were never drawn for an audit."""
    audited = Audit.drawn(audit__project=project)
    drawn = project.marks.filter(chosen=Mark.Chosen.RANDOM).values("item")
    return marked_items(project).exclude(pk__in=audited).exclude(pk__in=drawn)


def has_enough_marks(project: Project) -> bool:
    return teachers(project)[:MIN_MARKS].count() == MIN_MARKS


def has_settled_guidance(project: Project, judge: str) -> bool:
    """A person chose the guidance, or it was searched for with this rubric and judge."""
    version = adopted(project)
    if version and version.origin != PromptVersion.Origin.LEARNED:
        return True
    searched = project.prompt_versions.filter(origin=PromptVersion.Origin.LEARNED)
    return searched.filter(judge=judge, rubric_fingerprint=project.rubric.fingerprint).exists()


def candidates(project: Project) -> list[tuple[Item, Example]]:
    """The search itself leaves out those whose signals make them unfit."""
    items = list(teachers(project).only("digest", "work", "redacted").order_by("digest")[:MOST_CANDIDATES])
    ids = [item.pk for item in items]
    scores: dict[int, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for item_id, given in teaching_marks(project).filter(item__in=ids).values_list("item", "scores"):
        for name, score in usable_scores(project.rubric, given).items():
            scores[item_id][name].append(score)
    signals: dict[int, set[str]] = defaultdict(set)
    read = Reading.objects.filter(pk__in=ids).values_list("pk", "signals")
    flagged = predictions_of(current_fit(project)).filter(item__in=ids).values_list("item", "flags")
    for item_id, names in [*read, *flagged]:
        signals[item_id].update(names.split())
    means = {item_id: {name: fmean(each) for name, each in scores[item_id].items()} for item_id in ids}
    return [
        (item, Example(str(item.pk), item.model_work, means[item.pk], frozenset(signals[item.pk])))
        for item in items
    ]


def is_intact(run: Run) -> bool:
    """No item of the run's search has since been left out, replaced or drawn for an audit."""
    changed = ~Q(item__state=Item.State.READY) | ~Q(work_digest=F("item__digest"))
    examples = EvolutionExample.objects.filter(evolution__run=run)
    return not examples.filter(changed | Q(item__audits__isnull=False)).exists()
