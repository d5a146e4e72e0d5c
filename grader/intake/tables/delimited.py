"""CSV and its relatives, with any usual separator and encoding."""

import csv
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

from grader.intake import limits
from grader.intake.errors import IntakeError
from grader.intake.tables.grid import HEADER_SEARCH_ROWS, familiar_headings, table_from_grid
from grader.intake.tables.table import Table
from grader.intake.text import encoding_of, open_text

SEPARATORS = [",", ";", "\t"]
SAMPLE_CHARACTERS = 50_000
_QUOTED = re.compile(r'"[^"]*(?:"|$)')

# Well above the limit on a text, so that a text just past that limit gets its own message.
csv.field_size_limit(limits.TEXT_CHARACTERS * 10)


@dataclass(frozen=True)
class Delimited:
    """A file's rows by position, titles and blank rows included, and how to write it back."""

    path: Path
    encoding: str
    separator: str

    @classmethod
    def open(cls, path: Path) -> Delimited:
        with path.open("rb") as stream:
            encoding = encoding_of(stream)
        with path.open(encoding=encoding, errors="replace") as text:
            return cls(path, encoding, detect_separator(text.read(SAMPLE_CHARACTERS)))

    def rows(self, *, keep_spaces: bool = False) -> Iterator[list[str]]:
        number = 0
        try:
            with open_text(self.path, self.encoding) as text:
                for cells in csv.reader(
                    text, delimiter=self.separator, skipinitialspace=not keep_spaces, strict=True
                ):
                    number += 1
                    yield cells
        except csv.Error as error:
            cause = (
                f"a cell is longer than the limit of {limits.TEXT_CHARACTERS:,} characters"
                if "field limit" in str(error)
                else "a double quote is not closed, or text follows the closing one. "
                'Inside a quoted cell, write a double quote twice ("")'
            )
            raise IntakeError(f"{self.path.name}, row {number + 1}: {cause}.") from None


def detect_separator(sample: str) -> str:
    """The separator that splits the most lines into a field count seen before; the more frequent on a tie.

    `csv.Sniffer` gives up on a short table under a title.
    """
    # Essays are full of commas, so the header alone decides where it can be recognised.
    lines = sample.splitlines()[:HEADER_SEARCH_ROWS] or [""]
    familiar = [familiar_headings(re.split(r'[,;\t"]', line), ()) for line in lines]
    if max(familiar) > 1:
        sample = lines[familiar.index(max(familiar))]
    unquoted_lines = _QUOTED.sub("", sample).splitlines()

    def score_separator(separator: str) -> tuple[int, int]:
        counts = [line.count(separator) for line in unquoted_lines if separator in line]
        return len(counts) - len(set(counts)), sum(counts)

    return max(SEPARATORS, key=score_separator)


def read(path: Path, expected: Collection[str]) -> Table:
    return table_from_grid(path.name, Delimited.open(path).rows, expected, separated=True)
