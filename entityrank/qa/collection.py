"""The files that an index was made from, so that it can tell which have changed."""

import json
import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from entityrank._runtime.sources import folder_files


class Unreadable(NamedTuple):
    file: str
    reason: str  # with the remedy


class Entry(NamedTuple):
    """One file, or a run of `Document`s, which has no `source`. Its passages follow those of the entry before."""

    source: str  # as the user gave it
    name: str  # within that folder; empty if the source is the file
    stamp: list[int]  # its size and time, taken before it was read
    passages: int = 0
    documents: int = 0
    unreadable: list[Unreadable] = []  # noqa: RUF012

    @property
    def path(self) -> Path:
        return Path(self.source, self.name)


@dataclass
class Collection:
    """`base` is the folder from which relative sources start. An empty source stands for a run of `Document`s."""

    base: str
    format: str | None
    sources: list[str] = field(default_factory=list)
    entries: list[Entry] = field(default_factory=list)

    @property
    def unreadable(self) -> tuple[Unreadable, ...]:
        return tuple(Unreadable(*each) for entry in self.entries for each in entry.unreadable)

    def present(self, source: str) -> Iterator[Entry]:
        """An entry, not yet read, for each file that the source now has."""
        root = Path(self.base, source)
        for name in folder_files(root, readmes=True) if root.is_dir() else [""] * root.exists():
            try:
                status = os.stat(os.path.join(root, name) if name else root)  # noqa: PTH116, PTH118 (far quicker)
            except OSError:  # reading it will say why
                yield Entry(source, name, [])
            else:
                yield Entry(source, name, [status.st_size, status.st_mtime_ns])

    def changed_files(self) -> list[Path]:
        then = {entry[:2]: entry.stamp for entry in self.entries if entry.source}
        now = {
            entry[:2]: entry.stamp for source in filter(None, self.sources) for entry in self.present(source)
        }
        return [Path(*key) for key in now | then if now.get(key) != then.get(key)]

    def to_json(self) -> str:
        return json.dumps(vars(self))

    @classmethod
    def from_json(cls, text: bytes) -> "Collection":
        fields = json.loads(text)
        return cls(**fields | {"entries": [Entry(*each) for each in fields["entries"]]})
