"""Essays of about 400 words, put together from the sample class's sentences, and the files that hold them."""

import csv
import json
import random
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import xlsxwriter

from predictions.rubric import Criterion, Rubric
from tests.support.documents import canvas_zip
from tests.support.site import ROOT

SAMPLES = ROOT / "grader" / "samples"
ESSAY_RUBRIC, PAIR_RUBRIC = (SAMPLES / name / "rubric.toml" for name in ("class", "comparison"))
# The sample's essays that plead, repeat themselves or stray.
FLAGGED = ("essay-17", "essay-29", "essay-36")

Row = dict[str, Any]


def usual_marks(size: int) -> int:
    return 20 if size < 1000 else 100 if size < 20_000 else 2000


def key_of(number: int) -> str:
    return f"item-{number}"


def name_of(number: int) -> str:
    letters = "".join("bcdfghjklm"[int(digit)] + "a" for digit in str(number))
    return f"Ta{letters[:4]} Ko{letters}"


def essays(size: int, marks: int, *, named: bool = False) -> Iterator[Row]:
    """Each has three recorded judge's scores for each criterion."""
    criteria, chance = Rubric.from_toml(ESSAY_RUBRIC.read_text()).criteria, random.Random(0)
    for number, (quality, text) in enumerate(_texts(size, seed=1)):
        row = {"id": key_of(number), "text": text, "class": f"9{'ABCD'[number % 4]}"}
        row |= {"student": name_of(number)} if named else {}
        for criterion in criteria:
            row[criterion.name] = _score(criterion, quality, chance) if number < marks else None
            row |= {f"judge.{criterion.name}.{k}": _score(criterion, quality, chance) for k in range(3)}
        yield row


def answers(size: int, side: str) -> Iterator[Row]:
    """One system's file. A's holds the recorded judge's scores, in both orders."""
    criteria, chance = Rubric.from_toml(PAIR_RUBRIC.read_text()).criteria, random.Random(0)
    for number, (a, b) in enumerate(zip(_texts(size, seed=1), _texts(size, seed=2), strict=True)):
        row = {"id": key_of(number), "question": f"Should school {number} start later?"}
        judged = {
            f"judge.{criterion.name}.{k}": _score(criterion, (1 + a[0] - b[0]) / 2, chance)
            for criterion in criteria
            for k in range(2)
        }
        yield row | ({"text": a[1], **judged} if side == "a" else {"text": b[1]})


def write(path: Path, rows: Iterator[Row]) -> None:
    first = next(rows)
    everything = chain([first], rows)
    if path.suffix == ".xlsx":
        _write_workbook(path, list(first), everything)
    elif path.suffix == ".zip":
        students = [(row["student"], 1000 + number, row["text"]) for number, row in enumerate(everything)]
        path.write_bytes(canvas_zip(students))
    else:
        with path.open("w", newline="") as file:
            if path.suffix == ".csv":
                writer = csv.DictWriter(file, list(first))
                writer.writeheader()
                writer.writerows(everything)
            elif path.suffix == ".json":
                file.writelines(("[" if row is first else ",") + json.dumps(row) for row in everything)
                file.write("]")
            else:
                file.writelines(json.dumps(row) + "\n" for row in everything)


def _write_workbook(path: Path, columns: list[str], rows: Iterable[Row]) -> None:
    # With shared strings, as Excel saves it.
    with xlsxwriter.Workbook(path, {"strings_to_urls": False, "strings_to_formulas": False}) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, columns)
        for number, row in enumerate(rows, 1):
            sheet.write_row(number, 0, [row[column] for column in columns])


def _texts(size: int, seed: int) -> Iterator[tuple[float, str]]:
    """Each states its own quality, which the loopback judge follows. Better ones tend to be longer."""
    samples = map(json.loads, (SAMPLES / "class" / "items.jsonl").read_text().splitlines())
    prose = " ".join(sample["text"] for sample in samples if sample["id"] not in FLAGGED)
    sentences, chance = re.split(r"(?<=[.?!])\s+", prose), random.Random(seed)
    for _ in range(size):
        quality = chance.random()
        drawn = chance.sample(sentences, round(20 + 8 * quality + 6 * chance.random()))
        paragraphs = (" ".join(drawn[start : start + 6]) for start in range(0, len(drawn), 6))
        yield quality, "\n\n".join(paragraphs) + f" quality={quality:.2f}"


def _score(criterion: Criterion, quality: float, chance: random.Random) -> int:
    share = min(max(chance.gauss(quality, 0.1), 0), 1)
    return round(criterion.min + share * (criterion.max - criterion.min))
