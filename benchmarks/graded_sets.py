"""Loads a folder of graded sets, and reads each through the product, keeping the readings on disk.

    python -m benchmarks.graded_sets DATA CACHE [SET ...]

A set is a folder with `rubric.toml` and `items.jsonl`. Empty the cache after changing how texts are read.
"""

import argparse
import json
import time
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from predictions.evidence import Evidence, Mark
from predictions.kinds import Work
from predictions.reading import DEFAULT_ENCODER, Encoder, Reading, gather, read
from predictions.rubric import Rubric


@dataclass(frozen=True)
class GradedSet:
    name: str
    rubric: Rubric
    rows: list[dict[str, Any]]

    @classmethod
    def load(cls, folder: Path) -> GradedSet:
        rubric = Rubric.from_toml((folder / "rubric.toml").read_text(encoding="utf-8"))
        with (folder / "items.jsonl").open(encoding="utf-8") as lines:
            return cls(folder.name, rubric, [json.loads(line) for line in lines])

    @property
    def keys(self) -> list[str]:
        return [str(row["id"]) for row in self.rows]

    @property
    def works(self) -> list[Work]:
        fields = self.rubric.task_kind.fields
        return [{field: row[field] for field in fields if row.get(field)} for row in self.rows]

    @property
    def marks(self) -> list[Mark]:
        names = self.rubric.names
        return [
            Mark(key, {name: row[name] for name in names if row.get(name) is not None})
            for key, row in zip(self.keys, self.rows, strict=True)
        ]

    @property
    def totals(self) -> np.ndarray:
        return np.array([self.rubric.total(mark.scores) for mark in self.marks], dtype=float)

    @property
    def rollouts(self) -> np.ndarray:
        """The recorded judge columns, as (items, criteria, rollouts)."""
        columns = {column for row in self.rows for column in row if column.startswith("judge.")}
        numbers = sorted({int(column.rpartition(".")[2]) for column in columns})
        return np.array(
            [
                [[row.get(f"judge.{name}.{number}") for number in numbers] for name in self.rubric.names]
                for row in self.rows
            ],
            dtype=float,
        )

    def readings(self, cache_folder: Path, encoder: str = DEFAULT_ENCODER) -> list[Reading]:
        """Only what the encoder adds is kept on disk."""
        path = cache_folder / f"{self.name}.{Path(encoder).name}.npz"
        if not path.exists():
            _save(read(self.rubric, self.works, load_encoder(encoder)), path)
        with np.load(path) as saved:
            rows = zip(read(self.rubric, self.works), saved["states"], saved["signals"], strict=True)
            return [
                replace(plain, states=states, signals=frozenset(signals.split()))
                for plain, states, signals in rows
            ]

    def evidence(self, cache_folder: Path, encoder: str | None = DEFAULT_ENCODER) -> Evidence:
        readings = self.readings(cache_folder, encoder) if encoder else read(self.rubric, self.works)
        return gather(self.keys, readings, self.rollouts)


def load_sets(data: Path, names: list[str] | None = None) -> list[GradedSet]:
    names = names or sorted(path.parent.name for path in data.glob("*/items.jsonl"))
    return [GradedSet.load(data / name) for name in names]


@cache
def load_encoder(name: str = DEFAULT_ENCODER) -> Encoder:
    return Encoder(name)


def _save(readings: list[Reading], path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(".partial.npz")
    np.savez(
        partial,
        states=np.array([reading.states for reading in readings]),
        signals=np.array([" ".join(reading.signals) for reading in readings]),
    )
    partial.replace(path)


def main() -> None:
    parser = argparse.ArgumentParser(description="Read graded sets into a cache.")
    parser.add_argument("data", type=Path)
    parser.add_argument("cache", type=Path)
    parser.add_argument("sets", nargs="*")
    parser.add_argument("--encoder", default=DEFAULT_ENCODER)
    options = parser.parse_args()
    for graded in load_sets(options.data, options.sets):
        start = time.perf_counter()
        graded.readings(options.cache, options.encoder)
        print(f"{graded.name}: {len(graded.rows)} items, {time.perf_counter() - start:.0f} s", flush=True)


if __name__ == "__main__":
    main()
