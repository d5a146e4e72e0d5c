"""One page of the results table. Ids are found first, through an index, and only those rows are loaded."""

from collections.abc import Container
from dataclasses import dataclass

from django.db.models import Q, QuerySet
from django.db.models.fields.json import KT
from django.db.models.functions import Left

from grader.projects.models import Item, Project
from grader.queries import containing
from grader.review.audits import awaiting
from grader.review.outlook import Outlook, outlook_of
from grader.runs.models import NEEDS_A_PERSON, Prediction, StoredFit
from grader.runs.results import by_grade, predictions_of

PAGE_SIZE = 50
SORTS = {
    "name": ("name", "key"),
    "grade": ("grade_total", "pk"),
    "score": ("score",),
    "priority": ("priority",),
}
SHOWN = {"ungraded": "Not graded yet", "graded": "Graded", "unscored": "Without a score"}
IN_AUDIT = Outlook(status="Hidden until marked blind")


@dataclass(frozen=True)
class Row:
    item: Item
    outlook: Outlook

    @property
    def in_audit(self) -> bool:
        return self.outlook is IN_AUDIT


@dataclass(frozen=True)
class Listing:
    project: Project
    fit: StoredFit | None
    search: str = ""
    flag: str = ""
    show: str = ""
    sort: str = ""
    page: int = 1

    def rows(self) -> tuple[list[Row], bool]:
        """And whether another page follows."""
        start = (self.page - 1) * PAGE_SIZE
        ids = list(self._ids()[start : start + PAGE_SIZE + 1])
        hidden = set(awaiting(self.project).filter(pk__in=ids).values_list("pk", flat=True))
        return rows_for(self.project, self.fit, ids[:PAGE_SIZE], hidden), len(ids) > PAGE_SIZE

    def _ids(self) -> QuerySet:
        name, way = self.sort.lstrip("-"), "-" if self.sort.startswith("-") else ""
        columns = [way + column for column in SORTS.get(name, ())]
        on_predictions = self.flag or self.show == "unscored"
        if name in ("score", "priority") or (on_predictions and not name):
            predictions = self._predictions().exclude(score=None) if name == "score" else self._predictions()
            predictions = predictions.filter(self._found("item"))
            if self.show in ("graded", "ungraded"):
                predictions = by_grade(predictions, self.project, graded=self.show == "graded")
            order = [*columns, f"{way}item_id"] if name else ["-priority", "-item_id"]
            return predictions.order_by(*order).values_list("item", flat=True)
        items = self.project.items.filter(self._graded(), self._found("pk"))
        if on_predictions:
            items = items.filter(pk__in=self._predictions().values("item"))
        if name == "grade":
            items = items.exclude(grade_total=None)
        return items.order_by(*columns or ["pk"]).values_list("pk", flat=True)

    def _predictions(self) -> QuerySet[Prediction]:
        """An audit's items are left out, since their place in the list would give the prediction away."""
        predictions = predictions_of(self.fit).exclude(item__in=awaiting(self.project))
        if self.flag:
            wanted = ~Q(flags="") if self.flag == "any" else Q(flags__contains=f" {self.flag} ")
            # The wider condition lets the database use the small index of those that need a person.
            predictions = predictions.filter(NEEDS_A_PERSON, wanted)
        return predictions.filter(score=None) if self.show == "unscored" else predictions

    def _graded(self) -> Q:
        wanted = self.show in ("graded", "ungraded")
        return Q(grade_total__isnull=self.show == "ungraded") if wanted else Q()

    def _found(self, column: str) -> Q:
        if not self.search:
            return Q()
        wanted = containing(self.search, "name", "key")
        return Q(**{f"{column}__in": self.project.items.filter(wanted).values("pk")})


def rows_for(
    project: Project, fit: StoredFit | None, item_ids: list[int], hidden: Container[int]
) -> list[Row]:
    """`hidden` are the items that an audit still awaits."""
    light = ("key", "name", "state", "digest", "late", "held_reason", "grade_total")
    items = Item.objects.select_related("grade").only(*light, "grade__accepted", "grade__work_digest")
    by_id = items.annotate(question=Left(KT("work__question"), 120)).in_bulk(item_ids)
    predictions = {row.item_id: row for row in predictions_of(fit).filter(item__in=item_ids)}
    return [
        Row(by_id[pk], IN_AUDIT if pk in hidden else outlook_of(project, fit, by_id[pk], predictions.get(pk)))
        for pk in item_ids
        if pk in by_id
    ]
