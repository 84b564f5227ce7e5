"""From documents to an index, and from an index to a newer one."""

from array import array
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import accumulate, groupby
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from entityrank._runtime.folders import INDEX, check_destination
from entityrank._runtime.progress import log, track
from entityrank._runtime.text_file import composed, unescaped
from entityrank.data.example import Document
from entityrank.data.formats.documents import SEARCHED_FORMATS
from entityrank.data.formats.rows import Row, Structured
from entityrank.data.io import check_format, checked_paths, read_searched
from entityrank.data.records import OnBad
from entityrank.documents.blocks import Content
from entityrank.documents.plain import plain_content
from entityrank.errors import InputError
from entityrank.qa.collection import Collection, Entry, Unreadable
from entityrank.qa.index import Index, is_index, is_navigation
from entityrank.qa.index_files import ARRAY_TYPES, Passages, encoded
from entityrank.qa.passages import Excerpt, Passage, cut_passages
from entityrank.qa.terms import Numbering, searched_text

Source = str | Path | Document
Sources = Source | Iterable[Source]

_K1, _B = 0.9, 0.75  # how soon repeats of a word stop counting, and how much length counts against a passage
_NAVIGATION_SHARE = 0.5  # of its score
_MOST_NOTICES = 5


def build_index(
    *documents: Sources, output: str | Path | None = None, format: str | None = None, on_bad: OnBad = None
) -> Index:
    """Index documents for `ask`.

    Parameters
    ----------
    *documents : str, Path, Document, or iterables of them
        Files, folders, archives or texts.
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
    builder = _Builder(Collection(str(Path.cwd()), format), on_bad)
    for are_texts, run in groupby(flattened(documents), lambda each: isinstance(each, Document)):
        if are_texts:
            builder.collection.sources.append("")
            texts = (
                Document(str(each.id), composed(each.text) and each.text) for each in run if each.text.strip()
            )
            builder.add(Entry("", "", []), ((each.id, each) for each in track(texts, "Reading documents")))
            continue
        paths = checked_paths(tuple(run))
        if index := next(filter(is_index, paths), None):
            raise InputError(f"{index} is an index; give it alone to `ask`, or give the documents themselves")
        builder.collection.sources += map(str, paths)
        entries = [entry for path in paths for entry in builder.collection.present(str(path))]
        for entry in track(entries, "Reading documents", len(entries)):
            builder.read(entry)
    built = builder.finished()
    if output is not None:
        built.save(output)
    return built


def update_index(folder: str | Path, *, on_bad: OnBad = None) -> Index:
    """Bring a saved index up to date: read its new and changed files, and drop those that are gone.

    Parameters
    ----------
    folder : str or Path
        The index, which stays whole if the update is cut short.
    on_bad : callable, optional
        As for `build_index`.

    Returns
    -------
    Index
        It gives the answers of one built afresh.
    """
    old = Index._opened(folder)
    if (then := old._collection) is None:
        raise InputError(
            f"{folder} is of format version 1, which does not record its documents; "
            f"make it again with `entityrank index DOC... -o {folder}`"
        )
    builder = _Builder(Collection(then.base, then.format, then.sources), on_bad, old)
    placed = list(
        zip(then.entries, accumulate((each.passages for each in then.entries), initial=0), strict=False)
    )
    known, texts = {each[0][:2]: each for each in placed}, (each for each in placed if not each[0].source)
    for source in then.sources:
        if not source:
            builder.keep(*next(texts))
            continue
        if not Path(then.base, source).exists():
            log.warning("%s is gone, so its documents are dropped", Path(then.base, source))
        for entry in track(list(then.present(source)), "Reading documents"):
            earlier, first = known.get(entry[:2], (None, 0))
            # What could not be read is tried again, since a change of permissions leaves a file's time.
            if earlier and earlier.stamp == entry.stamp and (earlier.passages or not earlier.unreadable):
                builder.keep(earlier, first)
            else:
                builder.read(entry)
    updated = builder.finished()
    updated.save(folder)
    return updated


def index_of(passages: Iterable[Passage]) -> Index:
    """An index of some of another's passages, such as one file's, as if they were all that it had read."""
    builder = _Builder(Collection("", None), None)
    for passage in passages:
        builder.add_passage(Excerpt.of(passage, getattr(passage, "blocks", ())))
    return builder.finished()


def flattened(documents: Iterable[Any]) -> Iterator[Any]:
    """The documents, with those that came in a list or a generator."""
    for each in documents:
        yield from each if isinstance(each, Iterable) and not isinstance(each, str | bytes | dict) else [each]


class _Builder:
    """Gathers passages in reading order, from files or from an `old` index."""

    def __init__(self, collection: Collection, on_bad: OnBad, old: Index | None = None) -> None:
        self.collection, self._on_bad, self._numbering, self._notices = collection, on_bad, Numbering(), 0
        self._records, self._record_starts, self._is_navigation = bytearray(), array("q", [0]), array("b")
        self._terms, self._counts, self._term_starts = array("i"), array("H"), array("q", [0])
        if old is not None:
            self._numbering.terms = dict(old._terms)
            self._old = {name: values[:] for name, values in old._arrays.items() if name != "weights"}
            columns = tuple(self._old[name] for name in ("counts", "rows", "term_starts"))
            self._old_counts = sparse.csc_array(columns, (len(old), len(old._terms))).tocsr()

    def keep(self, entry: Entry, first: int) -> None:
        """Take a file's passages from the old index, where they start at `first`."""
        stop, counts = first + entry.passages, self._old_counts
        starts = self._old["passage_starts"][first : stop + 1].tolist()
        self._record_starts.extend(each - starts[0] + len(self._records) for each in starts[1:])
        self._records += self._old["passages"][starts[0] : starts[-1]].data
        self._is_navigation.frombytes(self._old["is_navigation"][first:stop].tobytes())
        starts = counts.indptr[first : stop + 1].tolist()
        self._term_starts.extend(each - starts[0] + len(self._terms) for each in starts[1:])
        self._terms.frombytes(counts.indices[starts[0] : starts[-1]].astype(np.intc).tobytes())
        self._counts.frombytes(counts.data[starts[0] : starts[-1]].tobytes())
        self.collection.entries.append(entry)

    def read(self, entry: Entry) -> None:
        base, unreadable = Path(self.collection.base), dict[str, str]()
        path = entry.path if base == Path.cwd() else base / entry.path

        def shown(place: str) -> str:
            return unescaped(str(entry.path) + place.removeprefix(str(path)))

        def on_unread(place: str, error: InputError, is_named: bool, is_fault: bool) -> None:
            if self._on_bad and is_fault:
                self._on_bad(error)
            elif is_named:
                raise error
            elif shown(place) not in unreadable:
                self._notices += 1
                if self._notices <= _MOST_NOTICES:
                    log.warning("%s", error)
            unreadable.setdefault(shown(place), unescaped(str(error).removeprefix(place).lstrip(":, ")))

        found = read_searched(path, entry.name, self.collection.format, on_unread)
        added = self.add(entry, ((shown(place), document) for place, document in found))
        self.collection.entries[-1] = added._replace(
            unreadable=[Unreadable(*each) for each in unreadable.items()]
        )

    def add(self, entry: Entry, documents: Iterable[tuple[str, Document]]) -> Entry:
        first, count = len(self._is_navigation), 0
        for file, document in documents:
            count += 1
            blocks = list(document.blocks) if isinstance(document, Structured) else []
            content = Content(document.text, blocks) if blocks else plain_content(document.text)
            for passage in cut_passages(file, document.id if isinstance(document, Row) else "", content):
                self.add_passage(passage)
        entry = entry._replace(passages=len(self._is_navigation) - first, documents=count)
        self.collection.entries.append(entry)
        return entry

    def add_passage(self, passage: Excerpt) -> None:
        self._records += encoded(passage)
        self._record_starts.append(len(self._records))
        self._is_navigation.append(is_navigation(passage))
        counts = Counter(self._numbering.numbers_of(searched_text(passage)))
        self._terms.extend(counts)
        self._counts.extend(counts.values())
        self._term_starts.append(len(self._terms))

    def finished(self) -> Index:
        if self._notices > _MOST_NOTICES:
            log.warning(
                "Passed over %s more file(s); `ask --json` lists them", f"{self._notices - _MOST_NOTICES:,}"
            )
        if not self._is_navigation:
            places = "".join(f"{source}: " for source in self.collection.sources[:1] if source)
            raise InputError(
                f"{places}there is no text to search; give a file, folder or archive that holds some"
            )
        rows = tuple(map(np.asarray, (self._counts, self._terms, self._term_starts)))
        counts = sparse.csr_array(rows, (len(self._is_navigation), len(self._numbering.terms))).tocsc()
        navigation = np.frombuffer(self._is_navigation, bool)
        values = {
            **{"rows": counts.indices, "counts": counts.data, "term_starts": counts.indptr},
            "weights": bm25_weights(counts)
            * np.where(navigation, _NAVIGATION_SHARE, 1).astype("f4")[counts.indices],
            **{"passages": self._records, "passage_starts": self._record_starts, "is_navigation": navigation},
        }
        arrays = {name: np.asarray(values[name], dtype) for name, dtype in ARRAY_TYPES.items()}
        documents = sum(entry.documents for entry in self.collection.entries)
        return Index(self._numbering.terms, arrays, Passages(arrays), self.collection, documents)


def bm25_weights(counts: sparse.csc_array) -> np.ndarray:
    """Lucene's BM25, for each stored count of a matrix of passages by terms."""
    lengths, holders = counts.sum(axis=1), np.diff(counts.indptr)
    rarity = np.log1p((len(lengths) - holders + 0.5) / (holders + 0.5)).astype("f4")
    damping = (_K1 * (1 - _B + _B * lengths / (lengths.mean() or 1))).astype("f4")
    return np.repeat(rarity, holders) * counts.data / (counts.data + damping[counts.indices])
