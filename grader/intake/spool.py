"""A list that waits on disk, so that memory does not grow with a file's texts."""

import tempfile
from collections.abc import Callable, Iterator
from typing import Any, Self

from predictions.json_codec import decode_json, encode_json


class Spool[T]:
    """Holds whatever JSON can. `revive` makes it a T again."""

    def __init__(self, revive: Callable[[Any], T]) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        self._ends = [0]
        self._revive = revive

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._file.close()

    def __len__(self) -> int:
        return len(self._ends) - 1

    def __getitem__(self, position: int) -> T:
        self._file.seek(self._ends[position])
        return self._revive(decode_json(self._file.read(self._ends[position + 1] - self._ends[position])))

    def __iter__(self) -> Iterator[T]:
        return (self[position] for position in range(len(self)))

    def append(self, thing: T) -> None:
        self._file.seek(self._ends[-1])
        self._ends.append(self._ends[-1] + self._file.write(encode_json(thing)))
