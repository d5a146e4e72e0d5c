"""Finding names in a file's name, its page heading and its text."""

import re
import unicodedata
from collections.abc import Collection
from functools import lru_cache

from grader.intake.names.words import ORDINARY, PAPERWORK

WORD = re.compile(r"[^\W\d_]+")
_PART = r"[^\W\d_a-z][^\W\d_]{0,30}(?:['’-][^\W\d_]{1,30}){0,2}\.?"
_NAME = rf"{_PART}(?: (?:(?:de|da|del|van|von|der|bin|al) ){{0,2}}{_PART}){{0,3}}"
_TITLE = r"(?:Mr|Mrs|Ms|Miss|Mx|Dr|Prof|Professor)\.? "
_DATE = r"\d{1,4}[/.-]\d{1,2}[/.-]\d{1,4}|(?:\d{1,2} [A-Z][a-z]+\.?|[A-Z][a-z]+\.? \d{1,2}\w{0,2},?) \d{4}"
_LABEL = r"(?i:(?:(?:student|full)(?:'s)? )?name|student|author|written by|by|nome|nombre|nom)"
IN_OPENING = [
    re.compile(rf"^{_LABEL} ?[:–-] *({_NAME})", re.M),
    re.compile(r"^(?i:(?:student )?name) ?: *([^\W\d_]+(?: [^\W\d_]+){0,2}) *$", re.M),
    re.compile(rf"^(?i:(?:written )?by) ({_NAME})$", re.M),
    # The block that opens a school paper: the student, then the teacher, class or date.
    re.compile(rf"\A({_NAME})\n+(?:{_TITLE}|(?:Period|Class|Block|English|Grade) \d|(?:{_DATE})$)", re.M),
]
TEACHER = re.compile(rf"^(?:(?i:teacher) ?: *(?:{_TITLE})?|{_TITLE})({_NAME})$", re.M)
INTRODUCTION = re.compile(rf"y name is ({_NAME})")
SIGNATURE = re.compile(rf"(?i:sincerely|regards|yours truly|faithfully|signed)[,:]?\s+({_NAME})\Z")
# "Doe 2", as style guides want at the top of each page, or a name alone on its line.
IN_PAGE_HEADING = re.compile(rf"^({_NAME})(?:[ \t]+\d{{1,3}})?$", re.M)


@lru_cache(maxsize=50_000)
def plain(word: str) -> str:
    """Without case or accents, which gradebooks and students spell differently."""
    return "".join(c for c in unicodedata.normalize("NFKD", word.casefold()) if not unicodedata.combining(c))


def parts_of(name: str) -> list[str]:
    return [plain(word) for word in WORD.findall(name)]


def spellings(name: str) -> set[str]:
    """The name run together in each order that "first last" and "last, first" can give."""
    parts = [plain(part) for part in re.findall(r"[^\W_]+", name)[:8]]
    return {"".join(parts[i:] + parts[:i]) for i in range(len(parts))}


def announced(text: str) -> list[str]:
    """Names that the text itself gives as its author's."""
    opening = text[:300]
    found = (
        [match[1] for pattern in IN_OPENING for match in pattern.finditer(opening)] if "\n" in opening else []
    )
    if "y name is " in text:
        found += [match[1].partition(". ")[0] for match in INTRODUCTION.finditer(text)][:5]
    found += SIGNATURE.findall(text[-100:])
    return [name for name in map(_without_paperwork, found) if name]


def in_heading(heading: str, text: str) -> list[str]:
    lines = re.sub(r"\t+| [-–|] ", "\n", heading)
    alone = [_without_paperwork(name) for name in IN_PAGE_HEADING.findall(lines)[:6]]
    return announced(f"{lines}\n") + [name for name in alone if name and not _used_as_words(name, text)]


def in_file_name(stem: str, text: str, shared: Collection[str] = ()) -> str:
    """A file's name less paperwork, the essay's subject and words `shared` by the class."""
    pieces = re.split(r" [-–] |[()\[\]]", re.sub(r"(?<=[a-z]{3})(?=[A-Z][a-z])", " ", stem))
    for piece in pieces:
        words = re.findall(r"(?<![^\W_])[^\W\d_]+(?:['’][^\W\d_]{2,})?(?![^\W_])", piece)
        name = " ".join(
            w for w in words if len(w) > 1 and plain(w) not in PAPERWORK and plain(w) not in shared
        )
        if name and len(name.split()) <= 4 and not _used_as_words(name, text):
            return name.title() if name.islower() else name
    return ""


def unsquashed(squashed: str, text: str) -> str:
    """Canvas writes Jane Doe as "doejane". The name as the text spells it, if it does."""
    target = plain(squashed)
    words = [word for word in WORD.finditer(text) if plain(word[0]) in target]
    for length in (5, 4, 3, 2):
        for first, last in zip(words, words[length - 1 :], strict=False):
            if last.end() - first.start() <= len(target) + 2 * length:
                name = text[first.start() : last.end()]
                if target in spellings(name):
                    return " ".join(name.replace("_", " ").split())
    return ""


def fragments(squashed: str, text: str) -> list[str]:
    """Capitalised words that could be one end of a squashed name, or its first name before a middle one."""
    target, words = plain(squashed), set(WORD.findall(text))
    names = {word: plain(word) for word in words if word[0].isupper() and word.lower() not in words}
    return sorted(
        word
        for word, key in names.items()
        if key not in ORDINARY
        and (
            (len(key) >= 3 and (target.startswith(key) or target.endswith(key)))
            or (len(key) >= 4 and key in target)
        )
    )


def _without_paperwork(name: str) -> str:
    words = [word for word in name.rstrip(".").split() if plain(word) not in PAPERWORK]
    return " ".join(words) if any(len(word) > 1 for word in words) else ""


def _used_as_words(name: str, text: str) -> bool:
    """A title's words turn up in small letters in the essay; a name's do not."""
    words = set(WORD.findall(text))
    parts = [part.lower() for part in WORD.findall(name) if len(part) > 2]
    return bool(parts) and sum(part in words for part in parts) > len(parts) / 2
