"""An index's arrays, in memory and on disk.

The words are a sparse matrix with a column for each term: `rows` are the passages that hold it, `counts` how often
and `weights` their BM25 scores. `passages` is a JSON record for each passage. Each `_starts` array cuts another up.
"""

import json
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from entityrank._runtime.folders import CheckedFile, StoredFolder
from entityrank.documents.blocks import Block
from entityrank.qa.passages import Excerpt, Passage

ARRAY_TYPES = {
    **{"rows": "<i4", "counts": "<u2", "weights": "<f4", "term_starts": "<i8"},
    **{"passages": "u1", "passage_starts": "<i8", "is_navigation": "?"},
}
TERMS, SOURCES = "terms.json", "sources.json"
_VERSION_1_ARRAYS = {"rows": "indices", "weights": "data", "term_starts": "indptr"}

Arrays = Mapping[str, Any]  # each is read by slices


def encoded(passage: Excerpt) -> bytes:
    """A block is stored as the fields in which it differs from the one before, and without its text."""
    changes, before = [], Block("")
    for block in passage.blocks:
        changes.append(
            {
                name: new
                for name, new, old in zip(Block._fields[1:], block[1:], before[1:], strict=True)
                if new != old
            }
        )
        before = block
    return json.dumps([passage, changes], ensure_ascii=False, separators=(",", ":")).encode(errors="replace")


class Passages(Sequence[Passage]):
    def __init__(self, arrays: Arrays) -> None:
        self._records, self._starts = arrays["passages"], arrays["passage_starts"]

    def __len__(self) -> int:
        return len(self._starts) - 1

    def __getitem__(self, number: Any) -> Any:
        number = range(len(self))[number]
        start, end = self._starts[number : number + 2]
        fields, changes = json.loads(self._records[start:end].tobytes())
        passage, blocks, block = Passage(*fields), [], Block("")
        for change in changes:
            block = block._replace(**change)
            text = passage.text[block.start - passage.start : block.end - passage.start]
            blocks.append(block._replace(text=text, headings=tuple(block.headings)))
        return Excerpt.of(passage, blocks)


class _Version1Passages(Sequence[Passage]):
    def __init__(self, stored: StoredFolder) -> None:
        import pyarrow as pa

        self._stored = stored
        self._table = pa.ipc.open_file(pa.py_buffer(stored.mapped("passages.arrow").content)).read_all()

    def __len__(self) -> int:
        return int(self._table.num_rows)

    def __getitem__(self, number: Any) -> Any:
        row = self._table.slice(range(len(self))[number], 1)
        with self._stored.reading("passages.arrow"):
            return Passage(*(column[0].as_py() for column in row.columns))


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


def opened(stored: StoredFolder) -> tuple[list[str], Arrays, Sequence[Passage]]:
    """The terms, arrays and passages. Only the terms are read now."""
    stored.check_sizes()
    with stored.reading():
        if TERMS not in stored.files:  # version 1, or a copy saved from one
            numbers = json.loads(stored.read("vocab.index.json"))
            arrays: Arrays = {
                name: np.load(stored.path / f"{old}.csc.index.npy", mmap_mode="r")
                for name, old in _VERSION_1_ARRAYS.items()
            }
            return sorted(numbers, key=numbers.get), arrays, _Version1Passages(stored)
        arrays = {
            name: _CheckedArray(stored.mapped(name), dtype)
            if stored.files[name]["bytes"]
            else np.empty(0, dtype)
            for name, dtype in ARRAY_TYPES.items()
        }
        return json.loads(stored.read(TERMS)), arrays, Passages(arrays)
