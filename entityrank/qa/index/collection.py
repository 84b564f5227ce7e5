"""The files that an index was made from: what was read of each, and how they stand now."""

# There may be many thousands of files, and `os.path` is far quicker.
# ruff: noqa: PTH110, PTH112, PTH114, PTH116, PTH118, PTH120, PTH208

import datetime
import json
import os
import stat
import time
from collections.abc import Iterator
from dataclasses import astuple, dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from entityrank._runtime.sources import LEADS_OUT, Listed, walk
from entityrank._runtime.text_file import unescaped
from entityrank._runtime.watch import Watch

_GONE = "this folder is gone, so its documents are left out; put it back"
_CLOSED = "you may not read this folder; change its permissions"
_BROKEN = "this is gone, or links to nothing; mend or remove the link"


@dataclass(frozen=True)
class Unreadable:
    """A file, or a part of one, that was left out. It unpacks as `(file, reason)`."""

    file: str
    reason: str  # with the place in the file, and the remedy
    pages: tuple[int, ...] = ()

    def __iter__(self) -> Iterator[str]:
        return iter((self.file, self.reason))

    def to_record(self) -> dict[str, Any]:
        return {"file": self.file, "reason": self.reason} | (
            {"pages": list(self.pages)} if self.pages else {}
        )


class Entry(NamedTuple):
    """One file, or a run of `Document`s, which has no `source`. Its passages follow those of the entry before."""

    source: str  # as the user gave it
    name: str  # within that folder; empty if the source is the file
    stamp: list[int]  # its size and times, taken before it was read; empty if it cannot be opened
    passages: int = 0
    documents: int = 0
    unreadable: tuple[Unreadable, ...] = ()

    @property
    def path(self) -> Path:
        return Path(self.source, self.name)

    @property
    def is_gone(self) -> bool:
        """It stands for a whole folder that is no longer there."""
        return any(each.reason == _GONE for each in self.unreadable)

    def still_holds(self, now: "Entry") -> bool:
        return self.stamp == now.stamp and (bool(now.stamp) or self.unreadable == now.unreadable)

    def wait_for_next_tick(self) -> None:
        """A file's times move in ticks, so a write in the tick of its stamp must come before the reading."""
        for changed in self.stamp[2:]:
            tick = 0.02 if changed % 10**7 else 2.0  # FAT counts in whole seconds
            if -tick < (age := time.time() - changed / 1e9) < tick:
                time.sleep(tick - age)


def today() -> str:
    return datetime.date.today().isoformat()


@dataclass
class Collection:
    """`base` is the folder from which relative sources start. An empty source stands for a run of `Document`s."""

    base: str
    format: str | None
    sources: list[str] = field(default_factory=list)
    entries: list[Entry] = field(default_factory=list)
    date: str = field(default_factory=today)  # when the entries were last known to hold
    mount_points: list[str] = field(default_factory=list)  # among its folders

    @cached_property
    def unreadable(self) -> tuple[Unreadable, ...]:
        return tuple(each for entry in self.entries for each in entry.unreadable)

    @cached_property
    def paths(self) -> tuple[str, ...]:
        """The files that gave text."""
        return tuple(self._path(*entry[:2]) for entry in self.entries if entry.source and entry.passages)

    def is_elsewhere(self) -> bool:
        """None of its files and folders is on this machine. An index of version 1 does not know them."""
        paths = (self._path(source) for source in self.sources if source)
        has_files = any(self.sources) or not self.sources
        return has_files and all(not os.path.exists(each) or self._is_unmounted(each) for each in paths)

    def lost_places(self) -> Iterator[tuple[str, str]]:
        """Each place whose documents are out of reach, and not seen to be deleted; with what is wrong."""
        read = [entry for entry in self.entries if entry.source and entry.passages]
        if read and self.is_elsewhere():
            yield self._path(read[0].source), "has moved or is gone"
        given = {self._path(entry.source) for entry in read if entry.name}
        holders = set(map(Path, set(map(os.path.dirname, self.paths))))
        of_named = {Path(self._path(entry.source)).parent for entry in read if not entry.name}
        for folder in sorted(holders | {above for each in holders for above in each.parents}):
            is_given = str(folder) in given or folder in of_named
            if not is_given and given.isdisjoint(map(str, folder.parents)):
                continue
            try:
                os.listdir(f"{folder}/.")  # the dot needs leave to enter as well as to list
            except (FileNotFoundError, NotADirectoryError):
                if is_given:
                    yield str(folder), "has moved or is gone"
            except OSError as error:
                yield str(folder), f"cannot be read ({error.strerror})"
            else:
                if (is_given or str(folder) in self.mount_points) and _is_empty(folder):
                    yield str(folder), "is empty, as when a disk is not mounted"

    def as_it_is_now(self, watch: Watch) -> "Collection":
        """The same sources, with an entry, not yet read, for each file that they now have."""
        now = replace(self, entries=[], date=today(), mount_points=[])
        texts = (entry for entry in self.entries if not entry.source)
        folders = {entry.source for entry in self.entries if entry.name}
        for source in self.sources:
            found = now.found_in(source, watch) if source else [next(texts)]
            if not found and source in folders and not os.path.exists(self._path(source)):
                found = [_left_out(source, ".", _GONE)]
            now.entries += found
        now.mount_points += filter(self._is_unmounted, self.mount_points)
        return now

    def found_in(self, source: str, watch: Watch) -> list[Entry]:
        root = self._path(source)
        if os.path.isdir(root):
            watch.add_path(root)
            listed = walk(Path(root), True, (Path(self.base, each) for each in self.sources if each))
            return [entry for each in listed if (entry := self._entry(source, each, watch))]
        watch.add_path(folder := os.path.dirname(root))
        watch.add(folder)
        entry = self._entry(source, Listed("", "file", os.path.islink(root)), watch)
        return [entry] if entry and all(each.reason != _BROKEN for each in entry.unreadable) else []

    def _entry(self, source: str, listed: Listed, watch: Watch) -> Entry | None:
        name, kind, is_link = listed
        path = self._path(source, name)
        if is_link:
            watch.add_path(path)
        if kind in ("outside", "closed"):
            return _left_out(source, name, LEADS_OUT if kind == "outside" else _CLOSED)
        watch.add(path)
        if kind == "folder":
            self.mount_points += [path] * os.path.ismount(os.path.realpath(path))
            return None
        try:
            status = os.stat(path)
        except OSError as error:
            return _left_out(
                source, name, _BROKEN if isinstance(error, FileNotFoundError) else str(error.strerror)
            )
        # Unlike the second, the third moves when a copy keeps its old time, and when a file is made private.
        stamp = [status.st_size, status.st_mtime_ns, status.st_ctime_ns]
        return Entry(source, name, stamp if stat.S_ISREG(status.st_mode) else [0])  # a pipe is read once

    def _path(self, source: str, name: str = "") -> str:
        return os.path.join(self.base, *(each for each in (source, name) if each not in ("", ".")))

    def _is_unmounted(self, path: str) -> bool:
        return path in self.mount_points and _is_empty(Path(path))

    def to_json(self) -> str:
        return json.dumps({name: getattr(self, name) for name in self.__dataclass_fields__}, default=astuple)

    @classmethod
    def from_record(cls, fields: dict[str, Any]) -> "Collection":
        entries = [
            Entry(*counts, tuple(Unreadable(*each[:2], *map(tuple, each[2:])) for each in unreadable))  # type: ignore[call-arg]
            for *counts, unreadable in fields["entries"]
        ]
        return replace(cls(**fields), entries=entries)


def _is_empty(folder: Path) -> bool:
    return not any(each.kind == "file" for each in walk(folder, readmes=True))


def _left_out(source: str, name: str, reason: str) -> Entry:
    return Entry(source, name, [], unreadable=(Unreadable(unescaped(str(Path(source, name))), reason),))
