"""The user's documents, read one file at a time, and the names by which a table may mean them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from entityrank._runtime.folders import INDEX
from entityrank._runtime.hashes import text_hash
from entityrank._runtime.limits import MOST_PASSAGE_CHARACTERS
from entityrank._runtime.progress import log
from entityrank._runtime.text_file import composed, unescaped
from entityrank._runtime.watch import Watch
from entityrank.candidates.field_text import FieldText
from entityrank.data.example import Document
from entityrank.data.formats.documents import SEARCHED_FORMATS
from entityrank.data.io import check_format, checked_paths
from entityrank.documents.blocks import Block
from entityrank.errors import InputError
from entityrank.qa.index import Index, flattened, opened_index
from entityrank.qa.index.collection import Collection, Entry, Unreadable
from entityrank.qa.index.indexer import IndexBuilder
from entityrank.qa.index.passages import DocumentPassage

NO_TEXT = "it holds no text"
_WITHIN = re.compile(r", (?:member|attachment) ")
_NOT_GIVEN = "this is not among the documents; check its name, or give its folder too"


class FileNames:
    """A name is a file's path, or as much of the path's end as tells it from the others, with or without its ending."""

    def __init__(self, files: Iterable[str], table: object) -> None:
        self._folder = Path(table).parent if isinstance(table, str | Path) else Path()
        self._by_name, self._by_stem = defaultdict[str, list[str]](list), defaultdict[str, list[str]](list)
        for file in files:
            self._by_name[name := _parts(file)[-1]].append(file)
            self._by_stem[PurePosixPath(name).stem].append(file)

    def find(self, name: str) -> tuple[str, str]:
        """The file that is meant; or nothing, and the reason."""
        parts = _parts(name)
        named = self._by_name.get(parts[-1]) or self._by_stem.get(parts[-1], [])
        if name in named:
            return name, ""
        matches = [file for file in named if _parts(file)[-len(parts) : -1] == parts[:-1]]
        if len(matches) != 1:
            meant = {(base / name).expanduser().resolve() for base in (Path(), self._folder)}
            matches = [file for file in named if Path(file).resolve() in meant] or matches
        # A table that was written elsewhere has more of the path than the documents now have.
        matches = matches or [file for file in named if _parts(file)[-2:] == parts[-2:]]
        if len(matches) == 1:
            return matches[0], ""
        return (
            "",
            f"this may mean {' or '.join(matches[:2])}; give more of its path" if matches else _NOT_GIVEN,
        )

    def short_name(self, file: str, parts: int) -> str:
        """So many parts from the end of its path, if they are enough."""
        name = "/".join(_WITHIN.sub("/", file).replace("\\", "/").split("/")[-parts:])
        return name if self.find(name)[0] == file else file


class ReadFile(NamedTuple):
    """A file, an archive's member or an attachment. `unreadable` has what was left out, which may be all of it."""

    file: str
    passages: list[DocumentPassage]
    unreadable: tuple[Unreadable, ...]

    @property
    def too_long(self) -> tuple[Unreadable, ...]:
        """What to report, if fields cannot be sought in it."""
        reason = (
            f"this is over the limit of {MOST_PASSAGE_CHARACTERS:,} characters for learnt fields; split it up"
        )
        return (Unreadable(self.file, reason),) * (
            sum(len(each.text) for each in self.passages) > MOST_PASSAGE_CHARACTERS
        )

    def text(self) -> FieldText:
        """The whole file. The records of a CSV or JSON Lines file follow one another."""
        pieces, blocks, size = list[str](), list[Block](), 0
        for passage in self.passages:
            lead = "\n\n" * bool(size and not passage.start)
            shift = size + len(lead) - passage.start
            blocks += [
                block._replace(start=block.start + shift, end=block.end + shift) for block in passage.blocks
            ]
            pieces.append(lead + passage.text)
            size += len(pieces[-1])
        return FieldText("".join(pieces), blocks)


class Source(NamedTuple):
    """What can be read by itself: an entry of a folder, a text, or a file of an index. `stamp` changes with it."""

    name: str
    stamp: str
    content: Entry | Document | tuple[list[int], tuple[Unreadable, ...]]


class DocumentFiles:
    """Unlike an index, this holds no text, so its memory does not grow with the documents."""

    def __init__(self, format: str | None, index: Index | None) -> None:
        self._format, self._base, self.index = format, str(Path.cwd()), index
        self.snapshot_note = index.snapshot_note if index else ""

    @classmethod
    def open(
        cls, documents: Iterable[Any], format: str | None, but: Sequence[Any] = ()
    ) -> tuple["DocumentFiles", list[Source]]:
        """`but` may have the paths of the table and the output, which are no documents even in their folder."""
        check_format(format, SEARCHED_FORMATS, "document")
        given = [
            each
            for one in flattened(documents)
            for each in (
                [Document(str(name), text) for name, text in one.items()] if isinstance(one, dict) else [one]
            )
        ]
        if any(
            isinstance(each, Index) or (isinstance(each, str | Path) and INDEX.is_at(each)) for each in given
        ):
            index = opened_index(given, format, lambda error: log.warning("%s", error))
            stamp, unread = text_hash(str(index._data.collection.entries)), by_file(index.unreadable)
            return cls(format, index), [
                Source(file, stamp, (own, tuple(unread[file]))) for file, own in index.files.items()
            ]
        files, sources = cls(format, None), dict[object, Source]()
        collection = Collection(
            files._base, format, [str(each) for each in given if isinstance(each, str | Path)]
        )
        left_out = {Path(each).expanduser().resolve() for each in but if isinstance(each, str | Path)}
        for each in given:
            if isinstance(each, Document):
                if str(each.id) in sources:
                    raise InputError(f"two documents have the id {each.id!r}; give each its own")
                sources[str(each.id)] = Source(str(each.id), text_hash(each.text), each)
                continue
            (path,) = checked_paths((each,))
            for entry in collection.found_in(str(path), Watch()):
                if (real := entry.path.resolve()) not in left_out:
                    sources.setdefault(real, Source(unescaped(str(entry.path)), str(entry.stamp), entry))
        if not sources:
            raise InputError("there are no documents; give a file, folder or archive that holds some")
        return files, list(sources.values())

    def read(self, source: Source) -> Iterator[ReadFile]:
        if self.index is not None and not isinstance(source.content, Entry | Document):
            yield _read_file(self.index, source.name, *source.content)
            return
        builder, content = (
            IndexBuilder(Collection(self._base, self._format), lambda error: None),
            source.content,
        )
        try:
            with _quiet():  # what was not read is reported with the results
                if isinstance(content, Entry):
                    builder.read(content)
                elif isinstance(content, Document) and composed(content.text).strip():
                    builder.add(Entry("", "", []), [(source.name, content)])
        except InputError as error:  # a named file in no known format
            reason = str(error).removeprefix(source.name).lstrip(":, ")
            yield ReadFile(source.name, [], (Unreadable(source.name, reason),))
            return
        index = Index(builder.finished(), follows=False)
        unread = by_file(index.unreadable)
        for file, numbers in (index.files or {source.name: []}).items():
            yield _read_file(index, file, numbers, tuple(unread[file]))

    def read_named(
        self, sources: Sequence[Source], names: Iterable[str], table: object
    ) -> Iterator[tuple[str, ReadFile]]:
        """Each name that means a file, with that file. Archives and mail are opened only if some name is not found."""
        by_name, known = (
            {source.name: source for source in sources},
            FileNames((each.name for each in sources), table),
        )
        missing = []
        for name in dict.fromkeys(names):
            file, problem = known.find(name)
            if own := file and next((each for each in self.read(by_name[file]) if each.file == file), None):
                yield name, own
            elif problem == _NOT_GIVEN:
                missing.append(name)
        wanted = {_parts(name)[-1] for name in missing}
        holders = [source for source in sources if wanted and _may_hold_files(source)]
        inner = {
            each.file: each
            for source in holders
            for each in self.read(source)
            if {(last := _parts(each.file)[-1]), PurePosixPath(last).stem} & wanted
        }
        known = FileNames(inner, table)
        yield from ((name, inner[file]) for name in missing if (file := known.find(name)[0]))


def path_of(file: str) -> Path:
    """The file on disk that is this one, or holds it."""
    return Path(_WITHIN.split(file)[0])


def _may_hold_files(source: Source) -> bool:
    return isinstance(source.content, Entry) and bool(
        re.search(r"\.(zip|tar|t[gx]z|tbz2?|eml|msg|mbox)\b", source.name, re.IGNORECASE)
    )


def _read_file(
    index: Index, file: str, numbers: Sequence[int], unreadable: tuple[Unreadable, ...]
) -> ReadFile:
    empty = () if numbers or unreadable else (Unreadable(file, NO_TEXT),)
    return ReadFile(file, list(map(index.passage, numbers)), unreadable or empty)


def by_file(unreadable: Iterable[Unreadable]) -> dict[str, list[Unreadable]]:
    found = defaultdict[str, list[Unreadable]](list)
    for each in unreadable:
        found[each.file].append(each)
    return found


@contextmanager
def _quiet() -> Iterator[None]:
    def refuse(record: object) -> bool:
        return False

    log.addFilter(refuse)
    try:
        yield
    finally:
        log.removeFilter(refuse)


def _parts(file: str) -> tuple[str, ...]:
    return PurePosixPath(_WITHIN.sub("/", composed(file.strip())).replace("\\", "/").casefold()).parts or (
        "",
    )
