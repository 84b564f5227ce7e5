"""Passages, searched by BM25, which follow the files that they came from."""

import threading
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import groupby
from pathlib import Path, PurePath
from typing import Any, NamedTuple

import numpy as np

from entityrank._runtime.folders import INDEX, check_destination
from entityrank._runtime.progress import log, track
from entityrank._runtime.text_file import composed
from entityrank._runtime.watch import Watch
from entityrank.data.example import Document
from entityrank.data.formats.documents import SEARCHED_FORMATS
from entityrank.data.io import check_format, checked_paths
from entityrank.data.records import OnBad
from entityrank.errors import InputError
from entityrank.qa.index.arrays import IndexData, read_index, write_index
from entityrank.qa.index.collection import Collection, Entry, Unreadable, today
from entityrank.qa.index.indexer import IndexBuilder, updated
from entityrank.qa.index.passages import DocumentPassage
from entityrank.qa.index.terms import question_terms, terms_of
from entityrank.text.arrays import Floats, Ints

Source = str | Path | Document
Sources = Source | Iterable[Source]

_FEWEST_WATCHED = 50  # a look at fewer files costs less than a hundredth of a question


class Hit(NamedTuple):
    passage: DocumentPassage
    score: float


class Index:
    """A collection of documents, ready for questions. It holds a copy of their text.

    Get one from `build_index`, `update_index` or `Index.load`. Its length is the number of passages.
    Each question or search first reads the files that are new or changed, and drops those that are gone.
    If none of its sources is on this machine, it answers as a snapshot.

    Attributes
    ----------
    snapshot : str or None
        The date of the text, such as `2025-03-31`, if it is a snapshot.
    """

    def __init__(self, data: IndexData, follows: bool = True, snapshot: str | None = None) -> None:
        self._data, self.snapshot = data, snapshot
        self._follows = follows and set(data.collection.sources) != {""}  # texts given as such never change
        self._saved_at = data.folder
        self._ranges: DocumentRanges | None = None
        self._may_be_snapshot, self._watch, self._following = True, Watch(), threading.Lock()

    def __len__(self) -> int:
        return self._data.size

    def __repr__(self) -> str:
        return f"<Index of {self.documents:,} document(s) in {len(self):,} passage(s)>"

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker opens a saved index for itself."""
        return _unpickled, (self._data.folder or self._data, self._follows, self.snapshot)

    @property
    def documents(self) -> int:
        """The number of documents."""
        return self._data.documents

    @property
    def unreadable(self) -> tuple[Unreadable, ...]:
        """The `file`, `reason` and `pages` of each file, or part of one, that was left out."""
        return self._data.collection.unreadable

    @property
    def snapshot_note(self) -> str:
        """What each reply of a snapshot says; empty for any other index."""
        note = f"This is from a snapshot of {self.snapshot}: the index's files cannot be checked on this machine."
        return note if self.snapshot else ""

    @property
    def sources(self) -> tuple[str, ...] | None:
        """The paths whose permissions bind whatever holds this text. None if some of it came from no file."""
        collection = self._data.collection
        if not self.snapshot and all(collection.sources):
            return collection.paths
        if self._saved_at is None:
            return None
        return (str(self._saved_at), *(() if self.snapshot else collection.paths))

    @property
    def files(self) -> dict[str, list[int]]:
        """The numbers of each file's passages, in reading order. One that gave no text has none."""
        data, first, files = self._data, 0, dict[str, list[int]]()
        for entry in data.collection.entries:
            for number in range(first, first := first + entry.passages):
                files.setdefault(data.passage(number, with_blocks=False).file, []).append(number)
            for each in entry.unreadable:
                files.setdefault(each.file, [])
            if entry.source and not entry.passages and not entry.unreadable:
                files.setdefault(str(entry.path), [])
        return files

    def search(self, question: str, count: int = 5, *, widen_to: int = 0) -> list[Hit]:
        """Find the best passages that share a word with a question.

        Parameters
        ----------
        question : str
        count : int
            The most passages to return.
        widen_to : int
            Each passage grows within its document to at most this many characters. No two overlap.

        Returns
        -------
        list of (passage, score)
            The best first. Equal scores keep the reading order.
        """
        index, hits, taken = self._as_of_now(), [], set[int]()
        for number, score in index._best(question, count):
            if number not in taken:
                hits.append(Hit(index._widened(number, widen_to, taken), score))
        return hits

    def passage(self, number: int) -> DocumentPassage:
        """Get one passage.

        Parameters
        ----------
        number : int
            From 0, in reading order.

        Returns
        -------
        (text, file, record, start, page, blocks)
        """
        return self._data.passage(number)

    def save(self, folder: str | Path) -> None:
        """Write the index, which appears whole or not at all, and has no reader whom its files keep out.

        Parameters
        ----------
        folder : str or Path
            A new or empty folder, or an earlier index. Other files in that are kept.
        """
        if self._data.folder and self._data.folder.resolve() == Path(folder).expanduser().resolve():
            self._data = self._data.in_memory()  # Windows replaces no file that is mapped
        write_index(self._data, folder, self.sources)

    @classmethod
    def load(cls, folder: str | Path) -> "Index":
        """Open a saved index, and read the files that have changed since. The folder is left as it is.

        Parameters
        ----------
        folder : str or Path

        Returns
        -------
        Index
        """
        index = cls(read_index(folder))
        index._follow(Watch(), None)
        return index

    def _as_of_now(self, on_bad: OnBad = None) -> "Index":
        """A copy that agrees with the files and then stays as it is, so that its passages keep their numbers."""
        if not self._follows:
            return self
        with self._following:
            if self._watch.may_have_changed():
                self._watch = Watch()  # so that a failure below is not taken for a look
                self._follow(Watch(len(self._data.collection.entries) >= _FEWEST_WATCHED), on_bad)
            elif not self.snapshot:
                self._data.collection.date = today()
            return self._fixed()

    def _fixed(self) -> "Index":
        fixed = Index(self._data, False, self.snapshot)
        fixed._saved_at, fixed._ranges = self._saved_at, self._documents
        return fixed

    def _follow(self, watch: Watch, on_bad: OnBad) -> None:
        then = self._data.collection
        if self._may_be_snapshot and then.is_elsewhere():
            self.snapshot = then.date
            return
        now = then.as_it_is_now(watch)
        earlier = {entry[:2]: entry for entry in then.entries}
        is_same = len(now.entries) == len(then.entries) and all(
            (old := earlier.get(new[:2])) and old.still_holds(new) for new in now.entries if new.source
        )
        if is_same:
            then.date = now.date
        else:
            if folder := self._data.folder:
                log.info("Reading files that have changed; `entityrank index --update %s` saves them", folder)
            self._data = updated(self._data, now, on_bad or (lambda error: log.warning("%s", error)))
        self.snapshot, self._watch = None, watch

    def _best(self, question: str, count: int) -> list[tuple[int, float]]:
        """The numbers of the best passages, with their scores."""
        scores = self._scores(question)
        best = np.flatnonzero(scores)
        if len(best) > count:
            best = best[scores[best] >= np.partition(scores[best], -count)[-count]]
        best = best[np.argsort(-scores[best], kind="stable")][:count]
        return list(zip(best.tolist(), scores[best].tolist(), strict=True))

    def _scores(self, question: str) -> Floats:
        return self._term_scores(question_terms(question))

    def _term_scores(self, terms: Iterable[str]) -> Floats:
        """Each passage's BM25."""
        scores, arrays = np.zeros(len(self), np.float32), self._data.arrays
        for uses in map(self._uses, terms):
            scores[arrays["rows"][uses]] += arrays["weights"][uses]
        return scores

    def _holders(self, term: str) -> Ints:
        """The passages that hold a term, in reading order."""
        return self._data.arrays["rows"][self._uses(term)]

    def _uses(self, term: str) -> slice:
        number = self._data.terms.get(term)
        return (
            slice(*self._data.arrays["term_starts"][number : number + 2].tolist()) if number else slice(0, 0)
        )

    def _texts(self, numbers: Ints) -> list[str]:
        return [self._data.passage(number, with_blocks=False).text for number in numbers.tolist()]

    @property
    def _documents(self) -> "DocumentRanges":
        if self._ranges is None or self._ranges.data is not self._data:
            self._ranges = DocumentRanges(self._data)
        return self._ranges

    def _widened(self, number: int, room: int, taken: set[int]) -> DocumentPassage:
        parts = {number: self.passage(number)}
        room -= len(parts[number].text)
        while room > 0:
            size = len(parts)
            for edge, step in ((min(parts), -1), (max(parts), 1)):
                if 0 <= edge + step < len(self) and edge + step not in taken:
                    neighbour = self.passage(edge + step)
                    is_same_document = (neighbour if step > 0 else parts[edge]).start > 0
                    is_alike = self._is_navigation(edge + step) == self._is_navigation(number)
                    if is_same_document and is_alike and len(neighbour.text) <= room:
                        parts[edge + step] = neighbour
                        room -= len(neighbour.text)
            if len(parts) == size:
                break
        taken.update(parts)
        in_order = [parts[each] for each in sorted(parts)]
        blocks = [block for each in in_order for block in each.blocks]
        return in_order[0]._replace(text="".join(each.text for each in in_order), blocks=blocks)

    def _is_navigation(self, number: int) -> bool:
        return bool(self._data.arrays["is_navigation"][number : number + 1])


class DocumentRanges:
    """The numbers of each document's passages, found as they are needed."""

    def __init__(self, data: IndexData) -> None:
        self.data = data

    def holding(self, number: int) -> range:
        def is_other(step: int) -> bool:
            other = self.data.passage(step, with_blocks=False)
            return (other.file, other.record) != (own.file, own.record)

        def reach(steps: range) -> int:
            limit = 1
            while limit <= len(steps) and not is_other(steps[limit - 1]):
                limit *= 2
            return bisect_left(steps, True, limit // 2, min(limit - 1, len(steps)), key=is_other)

        own = self.data.passage(number := int(number), with_blocks=False)
        before, after = range(number - 1, -1, -1), range(number + 1, self.data.size)
        return range(number - reach(before), number + 1 + reach(after))

    def name_terms(self, document: range) -> set[str]:
        """Those of its file's name."""
        return set(terms_of(PurePath(self.data.passage(document.start, with_blocks=False).file).stem))

    @cached_property
    def with_name_terms(self) -> list[tuple[range, set[str]]]:
        documents, start = [], 0
        while start < self.data.size:
            documents.append(document := self.holding(start))
            start = document.stop
        return [(each, self.name_terms(each)) for each in documents]


def _unpickled(data: IndexData | Path, follows: bool, snapshot: str | None) -> Index:
    return Index(read_index(data) if isinstance(data, Path) else data, follows, snapshot)


def opened_index(documents: Iterable[Any], format: str | None, on_bad: OnBad) -> Index:
    """An index of the documents, or the one index among them, as its files are now. It then stays as it is."""
    match documents:
        case [Index() as index]:
            return index._as_of_now(on_bad)
        case [str() | Path() as folder] if INDEX.is_at(folder):
            index = Index(read_index(folder))
            index._follow(Watch(), on_bad)
            return index._fixed()
    return build_index(documents, format=format, on_bad=on_bad)._fixed()


def following_index(documents: Iterable[Any], format: str | None, on_bad: OnBad) -> Index:
    """The same, but it goes on following its files. Those that were given as files leave no snapshot behind."""
    match documents:
        case [Index() as index]:
            return index
        case [str() | Path() as folder] if INDEX.is_at(folder):
            return Index(read_index(folder))
    index = build_index(documents, format=format, on_bad=on_bad)
    index._may_be_snapshot = False
    return index


def build_index(
    *documents: Sources, output: str | Path | None = None, format: str | None = None, on_bad: OnBad = None
) -> Index:
    """Index documents for `ask`.

    Parameters
    ----------
    *documents : str, Path, Document, or iterables of them
        Files, folders, archives or texts. A link that leads out of a folder is left out.
    output : str or Path, optional
        The folder to save the index as.
    format : str, optional
        The files' format, if it is not recognised.
    on_bad : callable, optional
        Is given the `InputError` of each file or record that cannot be read. Without it, such a file stops the
        work if you named it, and gets a warning if it is in a folder or archive.

    Returns
    -------
    Index

    Examples
    --------
    >>> from entityrank import Document
    >>> index = build_index(Document("mill", "Ada sold the mill."), Document("ship", "Bo bought a ship."))
    >>> [hit.passage.file for hit in index.search("Who buys ships?", 5)]
    ['ship']
    """
    check_format(format, SEARCHED_FORMATS, "document")
    if output is not None:
        check_destination(output, INDEX)  # said now, not after the work
    builder = IndexBuilder(collection := Collection(str(Path.cwd()), format), on_bad)
    for are_texts, run in groupby(flattened(documents), lambda each: isinstance(each, Document)):
        if are_texts:
            collection.sources.append("")
            texts = (
                Document(str(each.id), composed(each.text) and each.text) for each in run if each.text.strip()
            )
            builder.add(Entry("", "", []), ((each.id, each) for each in track(texts, "Reading documents")))
            continue
        paths, unwatched = checked_paths(tuple(run)), Watch()
        if saved := next(filter(INDEX.is_at, paths), None):
            raise InputError(f"{saved} is an index; give it alone to `ask`, or give the documents themselves")
        collection.sources += map(str, paths)
        entries = [entry for path in paths for entry in collection.found_in(str(path), unwatched)]
        for entry in track(entries, "Reading documents", len(entries)):
            builder.read(entry)
    index = Index(builder.finished())
    if not len(index):
        places = "".join(f"{source}: " for source in collection.sources[:1] if source)
        raise InputError(
            f"{places}there is no text to search; give a file, folder or archive that holds some"
        )
    if output is not None:
        index.save(output)
    return index


def update_index(folder: str | Path, *, drop_missing: bool = False, on_bad: OnBad = None) -> Index:
    """Bring a saved index up to date: read its new and changed files, and drop those that are gone.

    Parameters
    ----------
    folder : str or Path
        The index, which stays whole if the update is refused or cut short.
    drop_missing : bool
        Drop the documents of a folder that has moved, cannot be read or is empty. By default that is refused.
    on_bad : callable, optional
        As for `build_index`.

    Returns
    -------
    Index
        It gives the answers of one built afresh.
    """
    index = Index(_updated_data(folder, drop_missing, on_bad))
    index._saved_at = Path(folder).expanduser().absolute()
    index.save(folder)
    return index


def _updated_data(folder: str | Path, drop_missing: bool, on_bad: OnBad) -> IndexData:
    """The old files are unmapped when this returns, as Windows needs before they are replaced."""
    old = read_index(folder)
    if not old.collection.sources:
        raise InputError(
            f"{folder} is of format version 1, which does not record its documents; "
            f"make it again with `entityrank index DOC... -o {folder}`"
        )
    for lost, problem in () if drop_missing else old.collection.lost_places():
        raise InputError(
            f"{lost} {problem}, so the index is kept as it was; put it back, or drop its documents "
            f"with `entityrank index --update {folder} --drop-missing` (in Python, drop_missing=True)"
        )
    now = old.collection.as_it_is_now(Watch())
    now.entries = [entry for entry in now.entries if not entry.is_gone]
    return updated(old, now, on_bad, retry=True)


def index_of(passages: Iterable[DocumentPassage]) -> Index:
    """An index of some of another's passages, such as one file's, as if they were all that it had read."""
    builder = IndexBuilder(Collection("", None, [""]), None)
    for passage in passages:
        builder.add_passage(passage)
    return Index(builder.finished(), follows=False)


def flattened(documents: Iterable[Any]) -> Iterator[Any]:
    """The documents, with those that came in a list or a generator."""
    for each in documents:
        yield from each if isinstance(each, Iterable) and not isinstance(each, str | bytes | dict) else [each]
