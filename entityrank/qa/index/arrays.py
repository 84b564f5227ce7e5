"""An index's arrays, in memory and on disk.

The words are a sparse matrix with a column for each term: `rows` are the passages that hold it, `counts` how often
and `weights` their BM25 scores. `passages` is a record for each passage. Each `_starts` array cuts another up.
"""

import json
import zlib
from collections.abc import Mapping
from itertools import repeat
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from entityrank._runtime import migrate
from entityrank._runtime.folders import INDEX, CheckedFile, StoredFolder, writing_folder
from entityrank._runtime.permissions import Sources
from entityrank.documents.blocks import Block, Box
from entityrank.qa.index.collection import Collection
from entityrank.qa.index.passages import DocumentPassage

ARRAY_TYPES = {
    **{"rows": "<i4", "counts": "<u2", "weights": "<f4", "term_starts": "<i8"},
    **{"passages": "u1", "passage_starts": "<i8", "is_navigation": "?"},
}
_TERMS, _SOURCES = "terms.json", "sources.json"
_JSON = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"))


class IndexData(NamedTuple):
    """All that an index holds at one time. It never changes."""

    terms: dict[str, int]
    arrays: Mapping[str, Any]  # each is read by slices
    collection: Collection
    documents: int
    folder: Path | None = None  # whose files the arrays are mapped from

    @property
    def size(self) -> int:
        return len(self.arrays["passage_starts"]) - 1

    def passage(self, number: int, with_blocks: bool = True) -> DocumentPassage:
        number = range(self.size)[number]
        start, end = self.arrays["passage_starts"][number : number + 2]
        head, _, packed = self.arrays["passages"][start:end].tobytes().partition(b"\0")
        fields = json.loads(head)
        passage = DocumentPassage(*(fields if packed else fields[0]))
        if not with_blocks:
            return passage
        columns = json.loads(zlib.decompress(packed)) if packed else migrate.version_2_blocks(fields[1])
        return passage._replace(blocks=_blocks(passage, columns))

    def in_memory(self) -> "IndexData":
        return self._replace(
            arrays={name: np.array(each[:]) for name, each in self.arrays.items()}, folder=None
        )


def encoded(passage: DocumentPassage) -> bytes:
    """JSON, a NUL, and then the blocks without their text: a compressed list for each field that any has set."""
    columns = {
        name: column
        for name, column in zip(Block._fields, zip(*passage.blocks, strict=True), strict=False)
        if name != "text" and column.count(Block._field_defaults[name]) < len(column)
    }
    head, blocks = (_JSON.encode(each).encode(errors="replace") for each in (passage[:5], columns))
    return head + b"\0" + zlib.compress(blocks, 1)


def _blocks(passage: DocumentPassage, columns: dict[str, Any]) -> list[Block]:
    starts = columns.get("start") or repeat(0)
    spans = zip(starts, columns.get("end", ()), strict=False)
    columns["text"] = [passage.text[start - passage.start : end - passage.start] for start, end in spans]
    for name in columns.keys() & {"headings", "breaks"}:
        columns[name] = map(tuple, columns[name])
    if "boxes" in columns:
        columns["boxes"] = [tuple(map(Box._make, boxes)) for boxes in columns["boxes"]]
    fields = (
        columns[name] if name in columns else repeat(Block._field_defaults[name]) for name in Block._fields
    )
    return list(map(Block._make, zip(*fields, strict=False)))


def write_index(data: IndexData, folder: str | Path, sources: Sources) -> None:
    with writing_folder(folder, INDEX, sources) as draft:
        draft.facts["documents"] = data.documents
        for name in ARRAY_TYPES:
            (draft.path / name).write_bytes(data.arrays[name][:].data)  # `tofile` hides why it failed
        (draft.path / _TERMS).write_text(json.dumps(list(data.terms)))
        (draft.path / _SOURCES).write_text(data.collection.to_json())


def read_index(folder: str | Path) -> IndexData:
    """Only the terms and the list of files are read now."""
    stored = StoredFolder(folder, INDEX)
    stored.check_sizes()
    with stored.reading():
        if _TERMS in stored.files:
            terms, sources = json.loads(stored.read(_TERMS)), json.loads(stored.read(_SOURCES))
            arrays: dict[str, Any] = {
                name: _CheckedArray(stored.mapped(name), dtype)
                if stored.files[name]["bytes"]
                else np.empty(0, dtype)
                for name, dtype in ARRAY_TYPES.items()
            }
        else:
            terms, sources, arrays = migrate.version_1_index(stored.read, stored.facts["documents"])
        numbers = dict(zip(terms, range(len(terms)), strict=True))
        collection = Collection.from_record(migrate.dated_sources(sources, stored.path / INDEX.manifest))
        return IndexData(numbers, arrays, collection, stored.facts["documents"], stored.path.absolute())


class _CheckedArray:
    """A stored array, whose bytes are checked as they are used."""

    def __init__(self, file: CheckedFile, dtype: str) -> None:
        self._file, self._values = file, np.frombuffer(file.content, dtype)

    def __len__(self) -> int:
        return len(self._values)

    def __getitem__(self, span: slice) -> np.ndarray:
        start, stop, _ = span.indices(len(self))
        self._file.check(start * self._values.itemsize, stop * self._values.itemsize)
        return self._values[span]
