"""Which of an index's files a table of questions means."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from entityrank._runtime.progress import log
from entityrank.qa.collection import Unreadable
from entityrank.qa.index import Index
from entityrank.qa.question_lists import Asked


class Placed(NamedTuple):
    """A question whose `file` is named as in the index; or the `problem` with that file."""

    asked: Asked
    problem: str = ""


class Files:
    """An index's files, and the names by which a table may mean them."""

    def __init__(self, index: Index, table: object) -> None:
        self._index, self.unreadable = index, index.unreadable
        self._folder = Path(table).parent if isinstance(table, str | Path) else Path()

    @cached_property
    def passages(self) -> dict[str, list[int]]:
        """Each file's passages, in the order of reading. One that gave no text has none."""
        numbers, collection = iter(range(len(self._index))), self._index._collection
        found: dict[str, list[int]] = {}
        for entry in collection.entries if collection else [None]:
            for _, number in zip(range(entry.passages if entry else len(self._index)), numbers, strict=False):
                found.setdefault(self._index.passage(number).file, []).append(number)
            for file, _ in entry.unreadable if entry else ():
                found.setdefault(file, [])
            if entry and entry.source and not entry.passages and not entry.unreadable:
                found[str(entry.path)] = []
                self.unreadable += (Unreadable(str(entry.path), "it holds no text"),)
        return found

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        by_name = defaultdict(list)
        for file in self.passages:
            by_name[_parts(file)[-1]].append(file)
        return by_name

    def placed(self, asked: Asked) -> Placed:
        if not asked.file:
            return Placed(asked)
        parts = _parts(asked.file)
        named = self._by_name.get(parts[-1], [])
        meant = {(base / asked.file).expanduser().resolve() for base in (Path(), self._folder)}
        matches = [file for file in named if file == asked.file] or [
            file for file in named if Path(file).resolve() in meant
        ]
        matches = matches or [file for file in named if _parts(file)[-len(parts) :] == parts]
        if len(matches) == 1:
            return self._at(asked, matches[0])
        problem = (
            f"this may mean {' or '.join(matches[:2])}; give more of its path" if matches else _NOT_GIVEN
        )
        log.warning("%s: %s", asked.file, problem)
        return Placed(asked, problem)

    def crossed(self, asked: Sequence[Asked]) -> list[Placed]:
        """Every question for every file, with the answers that the table expects of that file."""
        if any(each.answers is not None and not each.file for each in asked):
            log.warning("With --each-file, `answers` count only in rows that name their `file`")
        own = {(each.question, each.file): each for each, _ in map(self.placed, asked)}
        return [
            self._at(own.get((question, file), Asked(question, file, None, {})), file)
            for file in self.passages
            for question in dict.fromkeys(each.question for each in asked)
        ]

    def _at(self, asked: Asked, file: str) -> Placed:
        return Placed(asked._replace(file=file), "" if self.passages[file] else dict(self.unreadable)[file])


_NOT_GIVEN = "this is not among the documents; check its name, or give its folder too"


def _parts(file: str) -> tuple[str, ...]:
    return PurePosixPath(file.replace("\\", "/").casefold()).parts or ("",)
