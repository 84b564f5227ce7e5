"""Read documents into an index's arrays, keeping from an earlier index those whose files have not changed."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from itertools import accumulate, compress, groupby
from pathlib import Path

import numpy as np
from scipy import sparse

from entityrank._runtime.progress import log, track
from entityrank._runtime.text_file import unescaped
from entityrank.data.example import Document
from entityrank.data.formats.rows import Row
from entityrank.data.formats.structured import StructuredDocument
from entityrank.data.io import read_searched
from entityrank.data.records import OnBad
from entityrank.documents.blocks import Block, Content
from entityrank.documents.plain import plain_content
from entityrank.errors import InputError
from entityrank.qa.index.arrays import ARRAY_TYPES, IndexData, encoded
from entityrank.qa.index.collection import Collection, Entry, Unreadable
from entityrank.qa.index.passages import DocumentPassage, passages_of
from entityrank.qa.index.terms import Numbering, searched_text

_K1, _B = 0.9, 0.75  # how soon repeats of a word stop counting, and how much length counts against a passage
_NAVIGATION_SHARE = 0.5  # of its score
_MOST_WARNINGS = 5  # of files that gave no text at all


def updated(old: IndexData, now: Collection, on_bad: OnBad, retry: bool = False) -> IndexData:
    """The index of the files in `now`. With `retry`, those that could not be read are tried again, and named."""
    builder = IndexBuilder(replace(now, entries=[]), on_bad, old)
    entries = old.collection.entries
    placed = list(zip(entries, accumulate((each.passages for each in entries), initial=0), strict=False))
    known, texts = {each[0][:2]: each for each in placed}, (each for each in placed if not each[0].source)
    for entry in track(now.entries, "Reading documents", len(now.entries)):
        earlier, first = known.get(entry[:2], (None, 0)) if entry.source else next(texts)
        if (
            earlier
            and earlier.still_holds(entry)
            and not (retry and earlier.unreadable and not earlier.passages)
        ):
            builder.keep(earlier, first)
            for each in earlier.unreadable if retry else ():
                log.warning("%s: %s", each.file, each.reason)
        else:
            builder.read(entry)
    return builder.finished()


class IndexBuilder:
    """Gathers passages in reading order, from files or from an `old` index."""

    def __init__(self, collection: Collection, on_bad: OnBad, old: IndexData | None = None) -> None:
        self.collection, self._on_bad, self._numbering, self._warnings = collection, on_bad, Numbering(), 0
        self._records, self._record_starts, self._is_navigation = bytearray(), array("q", [0]), array("b")
        self._terms, self._counts, self._term_starts = array("i"), array("H"), array("q", [0])
        if old is not None:
            self._numbering.terms = dict(old.terms)
            self._old = {name: values[:] for name, values in old.arrays.items() if name != "weights"}
            columns = tuple(self._old[name] for name in ("counts", "rows", "term_starts"))
            self._old_counts = sparse.csc_array(columns, (old.size, len(old.terms))).tocsr()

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
        """Add a file. What cannot be read of it is recorded, and raised only if the user named it."""
        base, failures = Path(self.collection.base), dict[str, str]()
        path = entry.path if base == Path.cwd() else base / entry.path

        @cache  # each row of a CSV file asks
        def shown(place: str) -> str:
            return unescaped(str(entry.path) + place.removeprefix(str(path)))

        def on_unread(place: str, error: InputError, is_named: bool, is_fault: bool) -> None:
            if self._on_bad and is_fault:
                self._on_bad(error)
            elif is_named:
                raise error
            elif shown(place) not in failures:
                self._warnings += 1
                if self._warnings <= _MOST_WARNINGS:
                    log.warning("%s", error)
            failures.setdefault(shown(place), unescaped(str(error).removeprefix(place).lstrip(":, ")))

        for each in entry.unreadable:  # as was seen without opening it
            on_unread(str(path), InputError(f"{path}: {each.reason}"), False, True)
        entry.wait_for_next_tick()
        found = read_searched(path, entry.name, self.collection.format, on_unread) if entry.stamp else ()
        added = self.add(entry, ((shown(place), document) for place, document in found))
        unreadable = (*added.unreadable, *(Unreadable(*each) for each in failures.items()))
        self.collection.entries[-1] = added._replace(unreadable=unreadable)

    def add(self, entry: Entry, documents: Iterable[tuple[str, Document]]) -> Entry:
        first, count, unreadable = len(self._is_navigation), 0, list[Unreadable]()
        for file, document in documents:
            count += 1
            blocks: Sequence[Block] = ()
            if isinstance(document, StructuredDocument):
                blocks = document.blocks
                unreadable += _unread_parts(file, document.notices)
            content = Content(document.text, blocks) if blocks else plain_content(document.text)
            for passage in passages_of(file, document.id if isinstance(document, Row) else "", content):
                self.add_passage(passage)
        for each in unreadable:
            log.warning("%s: %s", each.file, each.reason)
        passages = len(self._is_navigation) - first
        entry = entry._replace(passages=passages, documents=count, unreadable=tuple(unreadable))
        self.collection.entries.append(entry)
        return entry

    def add_passage(self, passage: DocumentPassage) -> None:
        self._records += encoded(passage)
        self._record_starts.append(len(self._records))
        self._is_navigation.append(any(block.kind == "navigation" for block in passage.blocks[:1]))
        counts = Counter(self._numbering.numbers_of(searched_text(passage)))
        self._terms.extend(counts)
        self._counts.extend(counts.values())
        self._term_starts.append(len(self._terms))

    def finished(self) -> IndexData:
        """The last call. Each large array is let go as soon as it has served."""
        if self._warnings > _MOST_WARNINGS:
            more = f"{self._warnings - _MOST_WARNINGS:,}"
            log.warning("Passed over %s more file(s); `ask --json` lists them", more)
        terms, navigation = self._numbering.terms, np.frombuffer(self._is_navigation, bool)
        self._numbering.clear()
        starts = np.asarray(self._term_starts, np.int32 if len(self._terms) < 2**31 else np.int64)
        rows = (np.asarray(self._counts), np.asarray(self._terms), starts)
        counts = sparse.csr_array(rows, (len(navigation), len(terms))).tocsc()
        del rows, self._counts, self._terms
        weights = bm25_weights(counts)
        weights[navigation[counts.indices]] *= _NAVIGATION_SHARE
        is_used = np.diff(counts.indptr) > 0
        is_used[0] = True  # it stands for every stop word
        if not is_used.all():  # or the words of a deleted file would stay
            terms = {term: number for number, term in enumerate(compress(terms, is_used))}
        values = {
            **{"rows": counts.indices, "counts": counts.data, "weights": weights},
            "term_starts": counts.indptr[np.append(is_used, True)],
            **{"passages": self._records, "passage_starts": self._record_starts, "is_navigation": navigation},
        }
        arrays = {name: np.asarray(values[name], dtype) for name, dtype in ARRAY_TYPES.items()}
        return IndexData(
            terms, arrays, self.collection, sum(each.documents for each in self.collection.entries)
        )


def bm25_weights(counts: sparse.csc_array) -> np.ndarray:
    """Lucene's BM25, for each stored count of a matrix of passages by terms."""
    lengths, holders = counts @ np.ones(counts.shape[1], "f4"), np.diff(counts.indptr)
    rarity = np.log1p((len(lengths) - holders + 0.5) / (holders + 0.5)).astype("f4")
    usual_length = lengths.mean(dtype="f8") if lengths.any() else 1
    divisors = (_K1 * (1 - _B + _B * lengths.astype("f8") / usual_length)).astype("f4")[counts.indices]
    divisors += counts.data
    weights = np.repeat(rarity, holders)
    weights *= counts.data
    weights /= divisors
    return weights


def _unread_parts(file: str, notices: Iterable[Block]) -> Iterable[Unreadable]:
    """One for each cause, with all its pages or slides."""
    by_cause = defaultdict[tuple[str, str], list[Block]](list)
    for notice in notices:
        by_cause[notice.sheet, notice.text].append(notice)
    for (sheet, cause), alike in by_cause.items():
        pages, slides = (sorted({getattr(each, name) for each in alike} - {0}) for name in ("page", "slide"))
        places = [sheet and f"sheet {sheet}", _numbered("page", pages), _numbered("slide", slides)]
        yield Unreadable(file, ": ".join(filter(None, [*places, cause])), tuple(pages))


def _numbered(noun: str, numbers: list[int]) -> str:
    """
    >>> _numbered("page", [2, 3, 4, 7]), _numbered("page", [2])
    ('pages 2-4, 7', 'page 2')
    """
    runs = ([n for _, n in run] for _, run in groupby(enumerate(numbers), lambda each: each[1] - each[0]))
    spans = ", ".join(f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs)
    return spans and f"{noun}{'s' * (len(numbers) > 1)} {spans}"
