"""From documents to an index."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

import bm25s
import numpy as np
import pyarrow as pa

from entityrank.data.example import Document
from entityrank.data.reading import OnBad, read_searched
from entityrank.data.text_file import composed, unescaped
from entityrank.errors import InputError
from entityrank.pipeline.workers import in_chunks
from entityrank.progress import bar, track
from entityrank.qa.index import Index, check_destination, is_index
from entityrank.qa.passages import Passage, cut_passages
from entityrank.qa.terms import Numbering

Source = str | Path | Document
Sources = Source | Iterable[Source]

_K1, _B = 0.9, 0.75  # how soon repeats of a word stop counting, and how much length counts against a passage
_BATCH_PASSAGES = 5000
_SCHEMA = pa.schema(zip(Passage._fields, [*[pa.string()] * 3, pa.int32(), pa.int32()], strict=True))


def build_index(
    *documents: Sources, output: str | Path | None = None, format: str | None = None, on_bad: OnBad = None
) -> Index:
    """Index files, folders, archives or `Document`s, and save the index as the folder `output`, if given.

    >>> from entityrank import Document
    >>> index = build_index(Document("mill", "Ada sold the mill."), Document("ship", "Bo bought a ship."))
    >>> [hit.passage.file for hit in index.search("Who buys ships?", 5)]
    ['ship']
    """
    if output is not None:
        check_destination(output)  # said now, not after the work
    texts = track(_texts(documents, format, on_bad), "Reading documents")
    numbering, numbers, batches, count = Numbering(), [], [], 0
    for passages in in_chunks((each for text in texts for each in cut_passages(*text)), _BATCH_PASSAGES):
        numbers += [numbering.numbers_of(passage.text) for passage in passages]
        batches.append(pa.record_batch(list(map(list, zip(*passages, strict=True))), schema=_SCHEMA))
        count += sum(passage.start == 0 for passage in passages)
    if not count:
        raise InputError("there is no text to search; give a file, folder or archive that holds some")
    bm25 = bm25s.BM25(k1=_K1, b=_B, csc_backend="scipy")
    with bar("Weighing words"), np.errstate(invalid="ignore"):  # 0 / 0, if there are only stop words
        bm25.index((numbers, numbering.terms), show_progress=False)
    index = Index(pa.Table.from_batches(batches), bm25, count)
    if output is not None:
        index.save(output)
    return index


def flattened(documents: Iterable[Any]) -> Iterator[Any]:
    """The documents, with those that came in a list or a generator."""
    for each in documents:
        yield from each if isinstance(each, Iterable) and not isinstance(each, str | bytes | dict) else [each]


def _texts(documents: Iterable[Sources], format: str | None, on_bad: OnBad) -> Iterator[tuple[str, str, str]]:
    for are_texts, run in groupby(flattened(documents), lambda each: isinstance(each, Document)):
        if are_texts:
            yield from ((str(each.id), "", composed(each.text)) for each in run if each.text.strip())
            continue
        paths = list(run)
        if index := next(filter(is_index, paths), None):
            raise InputError(f"{index} is an index; give it alone to `ask`, or give the documents themselves")
        for place, record, text in read_searched(*paths, format=format, on_bad=on_bad):
            yield unescaped(place), record, text
