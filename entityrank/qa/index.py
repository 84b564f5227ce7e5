"""Passages, searched by BM25, and the folder that keeps them."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import bm25s
import numpy as np
import pyarrow as pa

from entityrank.data.sources import INDEX_MANIFEST
from entityrank.errors import InputError
from entityrank.qa.passages import Passage
from entityrank.qa.terms import terms_of
from entityrank.storage.output import replacing_folder

VERSION = 1
_PASSAGES = "passages.arrow"
_OWN_FILES = (INDEX_MANIFEST, _PASSAGES, "*.index.npy", "*.index.json", ".DS_Store")


class Hit(NamedTuple):
    passage: Passage
    score: float


@dataclass(frozen=True, eq=False, repr=False)
class Index:
    """A collection of documents, ready for questions. It holds a copy of their text."""

    _passages: pa.Table  # a row for each, in reading order
    _bm25: bm25s.BM25
    documents: int

    def __len__(self) -> int:
        """The number of passages."""
        return int(self._passages.num_rows)

    def __repr__(self) -> str:
        return f"<Index of {self.documents:,} document(s) in {len(self):,} passage(s)>"

    def search(self, question: str, count: int = 5, *, widen_to: int = 0) -> list[Hit]:
        """The best passages that share a word with the question. Equal scores keep the reading order.

        Each grows within its document to at most `widen_to` characters, and no two overlap.
        """
        numbers = self._bm25.get_tokens_ids(list(dict.fromkeys(terms_of(question))))
        scores = self._bm25.get_scores_from_ids(numbers)
        best = np.flatnonzero(scores)
        if len(best) > count:
            best = best[scores[best] >= np.partition(scores[best], -count)[-count]]
        hits, taken = [], set[int]()
        for number in best[np.argsort(-scores[best], kind="stable")][:count].tolist():
            if number not in taken:
                hits.append(Hit(self._widened(number, widen_to, taken), float(scores[number])))
        return hits

    def passage(self, number: int) -> Passage:
        return Passage(*(column[number].as_py() for column in self._passages.columns))

    def _widened(self, number: int, room: int, taken: set[int]) -> Passage:
        parts = {number: self.passage(number)}
        room -= len(parts[number].text)
        while room > 0:
            size = len(parts)
            for edge, step in ((min(parts), -1), (max(parts), 1)):
                if 0 <= edge + step < len(self) and edge + step not in taken:
                    neighbour = self.passage(edge + step)
                    is_same_document = (neighbour if step > 0 else parts[edge]).start > 0
                    if is_same_document and len(neighbour.text) <= room:
                        parts[edge + step] = neighbour
                        room -= len(neighbour.text)
            if len(parts) == size:
                break
        taken.update(parts)
        return parts[min(parts)]._replace(text="".join(parts[each].text for each in sorted(parts)))

    def save(self, folder: str | Path) -> None:
        """Write a folder, which appears whole or not at all, in place of any earlier index."""
        check_destination(folder)
        with replacing_folder(folder) as draft:
            self._bm25.save(draft, show_progress=False)
            with pa.ipc.new_file(str(draft / _PASSAGES), self._passages.schema) as writer:
                writer.write_table(self._passages)
            sizes = {path.name: path.stat().st_size for path in sorted(draft.iterdir())}
            manifest = {"version": VERSION, "documents": self.documents, "bytes": sizes}
            (draft / INDEX_MANIFEST).write_text(json.dumps(manifest, indent=1))

    @classmethod
    def load(cls, folder: str | Path) -> "Index":
        """Only the vocabulary is read now. The rest is mapped, and a question reads what it needs."""
        folder = Path(folder).expanduser()
        if not is_index(folder):
            raise InputError(f"{folder} is not an index; make one with `entityrank index DOC... -o DIR`")
        try:
            manifest = json.loads((folder / INDEX_MANIFEST).read_bytes())
            if manifest["version"] != VERSION:
                raise ValueError(f"it has format version {manifest['version']}, not {VERSION}")
            for name, size in manifest["bytes"].items():
                if (folder / name).stat().st_size != size:
                    raise ValueError(f"{name} is cut short or changed")
            passages = pa.ipc.open_file(pa.memory_map(str(folder / _PASSAGES))).read_all()
            return cls(passages, bm25s.BM25.load(folder, mmap=True), manifest["documents"])
        except (OSError, AttributeError, KeyError, TypeError, ValueError, pa.ArrowException) as error:
            raise InputError(
                f"the index {folder} cannot be read ({error}); make it again with `entityrank index`"
            ) from error


def is_index(path: object) -> bool:
    try:
        return isinstance(path, str | Path) and (Path(path).expanduser() / INDEX_MANIFEST).is_file()
    except OSError:  # too long for a name
        return False


def check_destination(folder: str | Path) -> None:
    """Refuse to replace anything but an index."""
    folder = Path(folder).expanduser()
    if not folder.exists():
        return
    if not folder.is_dir() or (any(folder.iterdir()) and not is_index(folder)):
        raise InputError(f"{folder} exists and is not an index; choose a new or empty folder")
    if others := [path for path in sorted(folder.iterdir()) if not any(map(path.match, _OWN_FILES))]:
        raise InputError(
            f"{folder} also holds {others[0].name}, which would be lost; move it or choose another folder"
        )
