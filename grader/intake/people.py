"""Telling whether two records are of one student."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping

from grader.intake.models import Student
from grader.intake.names.finding import parts_of, spellings
from grader.projects.models import Item

# A shorter id may be a row's number, which meets a student's by chance.
TELLING_ID_CHARACTERS = 4


class Directory[P: Item | Student]:
    """Looks people up by what a platform calls them, and failing that by their whole name."""

    def __init__(self, people: Iterable[P]) -> None:
        self.by_handle: dict[tuple[str, str], list[P]] = defaultdict(list)
        self.by_name: dict[str, list[P]] = defaultdict(list)
        for person in people:
            for handle in _handles(person.identity).items():
                self.by_handle[handle].append(person)
            for spelling in spellings(person.name):
                self.by_name[spelling].append(person)

    def find(self, name: str, identity: Mapping[str, str]) -> list[P]:
        """More than one means that it cannot be told which."""
        handles = _handles(identity)
        for handle in handles.items():
            if handle in self.by_handle:
                return self.by_handle[handle]
        named = {id(person): person for key in spellings(name) for person in self.by_name.get(key, [])}
        # A namesake with another id is another person.
        return [person for person in named.values() if not handles.keys() & _handles(person.identity).keys()]


class ClassList(Directory[Student]):
    def __init__(self, students: Iterable[Student]) -> None:
        self.students = list(students)
        super().__init__(self.students)
        self.by_id: dict[str, list[Student]] = defaultdict(list)
        for student in self.students:
            for known_as in _bare_ids(*_ids_of(student.identity)):
                self.by_id[known_as].append(student)

    def student_for(self, name: str, identity: Mapping[str, str]) -> Student | None:
        found = self.find(name, identity) if self.students else []
        return found[0] if len(found) == 1 else None

    def possible_writers(self, key: str, name: str, identity: Mapping[str, str]) -> list[Student]:
        """Too loose to say who gets the grade, but enough to keep a name or a piece of work from a model."""
        if not self.students:
            return []
        if found := self.find(name, identity):
            return found
        in_key = (part for part in re.findall(r"[^\W_]+", key) if len(part) >= TELLING_ID_CHARACTERS)
        return [
            student
            for known_as in sorted(_bare_ids(key, name, *in_key, *_ids_of(identity)))
            for student in self.by_id.get(known_as, [])
            if len(known_as) >= TELLING_ID_CHARACTERS
            or known_as == name.casefold()
            or not are_two_people(name, student.name)
        ]


def _ids_of(identity: Mapping[str, str]) -> list[str]:
    return [value for kind, value in identity.items() if kind != "platform"]


def _bare_ids(*ids: str) -> set[str]:
    """Spreadsheets drop leading zeros, and a school's email addresses begin with the user name."""
    return {each.casefold().partition("@")[0].lstrip("0") for each in ids} - {""}


def _handles(identity: Mapping[str, str]) -> dict[str, str]:
    kinds = {f"{identity.get('platform', '')} id": "id", "login": "login", "email": "email"}
    return {kind: identity[field].casefold() for kind, field in kinds.items() if identity.get(field)}


def are_two_people(name: str, other: str) -> bool:
    """Both are given, and neither is a correction or another spelling of the other."""
    alike = set(parts_of(name)) & set(parts_of(other)) or spellings(name) & spellings(other)
    return bool(name and other and not alike)
