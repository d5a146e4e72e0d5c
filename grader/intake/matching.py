"""Tying items to the class list, and leaving out the work of students who opted out."""

from collections import Counter
from collections.abc import Sequence

from grader.batches import batched, update_rows
from grader.intake.models import Student
from grader.intake.people import ClassList
from grader.projects.models import Item, Project


def link(project: Project, class_list: ClassList, items: Sequence[Item]) -> int:
    """Only where each side has one candidate; a person settles the rest. Gives the number left out."""
    found = [
        (item, student) for item in items if (student := class_list.student_for(item.name, item.identity))
    ]
    claims = Counter(student.pk for _, student in found)
    for item, student in found:
        if student.item_id is None and claims[student.pk] == 1:
            attach(student, item)
    opted_out = _opted_out(project, class_list, items)
    for item in opted_out:
        item.state = Item.State.EXCLUDED
    update_rows(Item, ["state"], [(item.pk, Item.State.EXCLUDED.value) for item in opted_out])
    return len(opted_out)


def link_one(project: Project, class_list: ClassList, item: Item) -> None:
    """After its name or ids have changed."""
    if class_list.students and not project.students.filter(item=item).exists():
        link(project, class_list, [item])


def link_unlisted(project: Project) -> None:
    """After the class list has changed."""
    class_list = ClassList(project.students.all())
    unlisted = project.items.filter(student=None).values_list("pk", "key", "name", "identity")
    candidates = [row[0] for row in unlisted.iterator() if class_list.possible_writers(*row[1:])]
    items = Item.objects.only("project", "key", "name", "identity", "extra", "state")
    link(project, class_list, [item for batch in batched(candidates) for item in items.filter(pk__in=batch)])
    project.touch()


def attach(student: Student, item: Item) -> None:
    student.item = item
    student.save(update_fields=["item"])
    # The id in the file's own name is the one that its platform's gradebook will have.
    from_file = item.identity if item.identity.get("platform") else {}
    item.name, item.identity = student.name, item.identity | student.identity | from_file
    item.extra = item.extra | student.extra
    item.state = Item.State.EXCLUDED if student.left_out else item.state
    item.save(update_fields=["name", "identity", "extra", "state"])


def _opted_out(project: Project, class_list: ClassList, items: Sequence[Item]) -> list[Item]:
    """Asks the database, since a student may opt out during a long import."""
    students = set(project.students.filter(left_out=True))
    if not students:
        return []
    if not students.issubset(class_list.students):
        class_list = ClassList(project.students.all())
    return [i for i in items if students.intersection(class_list.possible_writers(i.key, i.name, i.identity))]
