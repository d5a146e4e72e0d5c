"""Which items of a random audit still need their blind mark."""

from typing import Any

from django.db.models import Exists, F, OuterRef, QuerySet

from grader.projects.models import Audit, Item, Mark, Project
from grader.queries import HasEveryKey


def audit_marks(project: Project) -> QuerySet[Mark]:
    """Whole marks given through an audit to the items' present texts, even if corrected since."""
    return _whole_marks(project, item__in=Audit.drawn(audit__project=project), work_digest=F("item__digest"))


def awaiting(project: Project, audit: Audit | None = None) -> QuerySet[Item]:
    """Of one audit, or of them all. No page shows these items' predictions."""
    # Every page asks, and most projects have no audit: this is far quicker than building the query.
    if audit is None and not project.audits.exists():
        return Item.objects.none()
    drawn = Audit.drawn(audit=audit) if audit else Audit.drawn(audit__project=project)
    marks = _whole_marks(project, item=OuterRef("pk"), work_digest=OuterRef("digest"))
    return Item.objects.filter(~Exists(marks), pk__in=drawn, state=Item.State.READY)


def name_of(audit: Audit) -> str:
    """What the page that drew it called it."""
    return "spot check" if audit.purpose == Audit.Purpose.TRUST else "audit"


def open_audits(project: Project) -> list[tuple[Audit, int]]:
    """Each with how many of its items are left."""
    counted = ((audit, awaiting(project, audit).count()) for audit in project.audits.order_by("pk"))
    return [(audit, left) for audit, left in counted if left]


def _whole_marks(project: Project, **which: Any) -> QuerySet[Mark]:
    counted = [criterion.name for criterion in project.rubric.criteria if criterion.weight]
    is_whole = HasEveryKey(F("scores"), counted)
    return Mark.objects.filter(is_whole, chosen=Mark.Chosen.RANDOM, undone_at=None, **which)
