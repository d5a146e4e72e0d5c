"""Which row of a gradebook each piece of work belongs to. Whatever is not certain becomes a question."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from grader.exports.gradebooks.gradebook import Gradebook, Student
from grader.intake.names.finding import plain, spellings
from grader.projects.models import Item


@dataclass(frozen=True)
class Match:
    item: Item
    candidates: Sequence[Student] = ()
    # Why a person must decide. Empty when the one candidate is certain.
    doubt: str = ""
    # The one candidate is likely enough to be offered as the answer.
    likely: bool = False


def match_items(items: Iterable[Item], book: Gradebook) -> list[Match]:
    """Give it unapproved items too: a second submission casts doubt on the first."""
    roster = _Roster(book)
    matches = [roster.match(item) for item in items]
    by_id = Counter(match.candidates[0].row for match in matches if not match.doubt)
    by_any = Counter(student.row for match in matches for student in match.candidates)
    return [
        replace(match, doubt="Other work could be this student's too.", likely=False)
        if (not match.doubt and by_id[match.candidates[0].row] > 1)
        or (match.likely and by_any[match.candidates[0].row] > 1)
        else match
        for match in matches
    ]


class _Roster:
    def __init__(self, book: Gradebook) -> None:
        self.platform = book.platform.casefold()
        self.index: dict[tuple[str, str], list[Student]] = defaultdict(list)
        for student in book.students:
            ids = (student.platform_id, *student.logins, *student.other_ids)
            keys = {("platform", student.platform_id), *(("login", login) for login in student.logins)}
            keys |= {("any", text) for text in ids} | {("name", form) for form in spellings(student.name)}
            for kind, text in keys:
                self.index[kind, text.casefold()].append(student)

    def find(self, kind: str, *texts: str) -> list[Student]:
        found = (student for text in texts if text for student in self.index.get((kind, text.casefold()), ()))
        return sorted(set(found), key=lambda student: student.row)

    def match(self, item: Item) -> Match:
        identity = {key: str(value) for key, value in item.identity.items() if value}
        own_id = identity.get("id", "") if identity.get("platform") == self.platform else ""
        logins = (identity.get("login", ""), identity.get("email", ""), item.key if "@" in item.key else "")
        certain = list(dict.fromkeys(self.find("platform", own_id) + self.find("login", *logins)))
        # A table's own ids may be row numbers, which meet a gradebook's by chance.
        keyed = certain or self.find("any", item.key)
        named = self.find("name", *spellings(item.label))
        everyone = list(dict.fromkeys(keyed + named))
        if len(keyed) > 1:
            return Match(item, everyone, "Several rows have this id.")
        if keyed and (keyed[0] in named or _share_a_name(item.name, keyed[0].name, named)):
            return Match(item, keyed)
        if keyed and item.name and keyed[0].name:
            return Match(item, everyone, "The id is in the file, but under another name.")
        if certain:
            return Match(item, certain)
        if keyed:
            return Match(
                item, everyone, "Matched by id alone, with no name to confirm it.", len(everyone) == 1
            )
        if len(named) > 1:
            return Match(item, named, "Several students have this name.")
        if named and own_id:
            return Match(item, named, "The name is in the file, but with another id.")
        if named:
            return Match(item, named, "Matched by name alone.", likely=True)
        return Match(item, doubt="No one in the file has this name or id.")


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub("['’]", "", plain(name)))


def _share_a_name(one: str, other: str, named: Sequence[Student]) -> bool:
    """One of them only adds a middle name, and nobody else has the name exactly."""
    fewer, more = sorted((set(_words(one)), set(_words(other))), key=len)
    return not named and len(fewer) > 1 and fewer <= more
