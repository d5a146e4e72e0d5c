"""Keeping each item's text for models in step with the names that are known."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from django.db import transaction

from grader.batches import pages
from grader.intake.models import Handin
from grader.intake.names.finding import parts_of
from grader.intake.names.removing import PLACEHOLDERS, ClassNames
from grader.intake.people import ClassList
from grader.intake.report import OnProgress, silently
from grader.jobs.queueing import enqueue
from grader.projects.models import Item, Project
from predictions.kinds import Work

JOB = "intake.remove_names"
# A smaller project is gone through while the person waits, and so needs no worker.
AT_ONCE_ITEMS = 2000


class Redactor:
    """Knows the project's names as they were when it was made, and any that are `arriving`."""

    def __init__(self, project: Project, arriving: Iterable[str] = ()) -> None:
        rubric, kind = project.rubric, project.rubric.task_kind
        task_text = " ".join([rubric.title, rubric.task, rubric.passage, *rubric.names])
        self.compares = kind.mirrored
        self.known = _known_names(project)
        self.new = set(arriving) - self.known - {""}
        self.names = ClassNames(
            self.known | self.new, task_text, kind.answer_fields if kind.has_author else ()
        )
        self.class_list = ClassList(project.students.all())

    def put_work(self, item: Item, work: Work, handin: Handin | None) -> None:
        """Sets the work, with its version for models, and does not save the item."""
        # Two systems' answers are nobody's own work, and their names and addresses are what is being judged.
        if self.compares and not handin:
            item.set_work(work)
            return
        hidden, kept = (handin.hidden, handin.kept) if handin else ([], [])
        own, identity = [item.name, *hidden], item.identity
        for student in self.class_list.possible_writers(item.key, item.name, item.identity):
            own, identity = [*own, student.name], student.identity | identity
        item.set_work(work, self.names.remove(work, own, identity, kept))


@contextmanager
def importing(project: Project, names: Iterable[str]) -> Iterator[Redactor]:
    """For new items with these names, which the items already here must then lose."""
    redactor = Redactor(project, names)
    if redactor.new and project.items.exists():
        project.name_changes.create(arriving=sorted(redactor.new))
        catch_up_soon(project)
    yield redactor
    if _known_names(project) - redactor.known - redactor.new:
        # Someone else added names meanwhile.
        project.name_changes.create()
        catch_up_soon(project)


@contextmanager
def changing_names(project: Project, withdrawn: Sequence[str] = ()) -> Iterator[None]:
    """A transaction that changes the class list or a name. No judge is called until the items follow."""
    with transaction.atomic():
        yield
        project.name_changes.create(withdrawn=list(withdrawn))
    catch_up_soon(project)


def catch_up_soon(project: Project) -> None:
    if project.items.count() <= AT_ONCE_ITEMS:
        catch_up(project)
    else:
        ask_worker(project.pk)


def ask_worker(project_id: int) -> None:
    enqueue(JOB, {"project_id": project_id}, project_id=project_id, key=str(project_id))


def catch_up(project: Project, on_progress: OnProgress = silently) -> None:
    changes = list(project.name_changes.all())
    if not changes:
        return
    redactor = Redactor(project, (name for change in changes for name in change.arriving))
    withdrawn = [name for change in changes for name in change.withdrawn]
    done, total = 0, project.items.count()
    for batch in pages(project.items.select_related("handin").defer("extra", "recorded")):
        for item in batch:
            refresh(project, item, redactor, withdrawn)
        done += len(batch)
        on_progress("Removing names", done, total)
    project.name_changes.filter(pk__in=[change.pk for change in changes]).delete()


def refresh(project: Project, item: Item, redactor: Redactor, withdrawn: Sequence[str] = ()) -> None:
    """After new names became known. The work is the same, so its marks and feedback still hold.

    Only a name that a person has `withdrawn` comes back: not that of a student who was since deleted.
    """
    before, shown, handin = item.digest, item.model_work, getattr(item, "handin", None)
    redactor.put_work(item, item.work, handin)
    if item.digest != before:
        _hide_all_but(item, [*shown.values(), *withdrawn, *(handin.kept if handin else ())], redactor.names)
    if item.digest != before:
        _store(project, item, before)


def _known_names(project: Project) -> set[str]:
    named = project.items.exclude(name="").values_list("name", flat=True)
    return {*named, *project.students.values_list("name", flat=True)}


def _hide_all_but(item: Item, allowed: Iterable[str], names: ClassNames) -> None:
    words = parts_of(PLACEHOLDERS.sub(" ", " ".join(item.model_work.values())))
    if revealed := set(words) - set(parts_of(" ".join(allowed))):
        item.set_work(
            item.work, names.remove(item.model_work, sorted(revealed), {}, kept=sorted(set(words) - revealed))
        )


@transaction.atomic
def _store(project: Project, item: Item, before: str) -> None:
    if Item.objects.filter(pk=item.pk, digest=before).update(redacted=item.redacted, digest=item.digest):
        item.marks.filter(work_digest=before).update(work_digest=item.digest)
        # By its related name, since the app that keeps feedback imports this one.
        if (feedback := getattr(item, "feedback", None)) and feedback.work_digest == before:
            feedback.work_digest = item.digest
            feedback.save(update_fields=["work_digest"])
        project.touch()
