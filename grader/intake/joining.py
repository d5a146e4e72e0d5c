"""Pairing the rows of two result files, the same way whichever file comes first."""

import hashlib
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from grader.formatting import counted
from grader.intake.entries import Entry
from grader.intake.report import listed
from grader.intake.spool import Spool


@dataclass
class Side:
    """One system's rows, and where to find each."""

    name: str
    rows: Spool[Entry]
    by_id: dict[str, list[int]] = field(default_factory=lambda: defaultdict(list))
    by_question: dict[str, list[int]] = field(default_factory=lambda: defaultdict(list))
    question_keys: list[str] = field(default_factory=list)

    def add(self, entry: Entry) -> None:
        question = " ".join(entry.work.get("question", "").casefold().split())
        question_key = f"q-{hashlib.sha256(question.encode()).hexdigest()[:12]}" if question else ""
        self.by_id[entry.key].append(len(self.rows))
        self.by_question[question_key].append(len(self.rows))
        self.question_keys.append(question_key)
        self.rows.append(entry)

    def describe(self, position: int) -> str:
        entry = self.rows[position]
        return entry.key or entry.work.get("question", "")[:200] or "a row with no id or question"


@dataclass
class Join:
    by: str
    # The key, and the row's position in A and in B.
    pairs: list[tuple[str, int, int]] = field(default_factory=list)
    # Positions of the rows that were left out or merged, by the sentence that says why.
    remarks: dict[str, tuple[Side, list[int]]] = field(default_factory=dict)
    # Rows with no partner, by side, and keys that both files have.
    alone: Counter[str] = field(default_factory=Counter)
    shared: int = 0

    def remark(self, why: str, side: Side, *positions: int) -> None:
        self.remarks.setdefault(why, (side, []))[1].extend(positions)

    def left_out(self) -> dict[str, int]:
        """How many questions each file has alone, and how many both have that cannot be paired."""
        return {
            "only_a": self.alone["A"],
            "only_b": self.alone["B"],
            "ambiguous": self.shared - len(self.pairs),
        }

    def notes(self) -> list[str]:
        notes = [f"Joined {counted(len(self.pairs), 'pair')} by {self.by}."]
        for why, (side, positions) in self.remarks.items():
            # Only the first few are shown, and only they are read back.
            examples = [side.describe(position) for position in positions[:10]] + [""] * len(positions[10:])
            notes.append(f"{why} ({len(positions):,}): {listed(examples)}.")
        return notes


def join(a: Side, b: Side) -> Join:
    """By id, unless the ids are only row numbers or run ids, and the questions pair more rows."""
    by_id, by_question = _join("id", a, b), _join("question", a, b)
    return by_question if len(by_question.pairs) > len(by_id.pairs) else by_id


def _join(by: str, a: Side, b: Side) -> Join:
    result = Join(by)
    in_a, in_b = (a.by_id, b.by_id) if by == "id" else (a.by_question, b.by_question)
    for key in {**in_a, **in_b}:
        left, right = in_a.get(key, []), in_b.get(key, [])
        result.shared += bool(key and left and right)
        if not (key and left and right):
            for letter, side, positions in (("A", a, left), ("B", b, right)):
                if positions:
                    result.alone[letter] += len(positions)
                    result.remark(f"Only in {letter}, {side.name}, and left out", side, *positions)
        elif all([_one_answer(result, "A", a, left), _one_answer(result, "B", b, right)]):
            questions = {a.question_keys[left[0]], b.question_keys[right[0]]} - {""}
            if len(questions) > 1:
                result.remark("The same id for different questions, left out", a, left[0])
            else:
                result.pairs.append((key, left[0], right[0]))
    result.pairs.sort(key=lambda pair: (min(pair[1:]), pair[0]))
    return result


def _one_answer(result: Join, letter: str, side: Side, positions: list[int]) -> bool:
    if len(positions) == 1:
        return True
    first = side.rows[positions[0]].work
    same = all(side.rows[position].work == first for position in positions[1:])
    outcome = "with the same answer, and used once" if same else "with different answers, and left out"
    result.remark(f"Duplicates in {letter}, {side.name}, {outcome}", side, positions[0])
    return same
