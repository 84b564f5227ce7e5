"""Passages, searched by BM25, and the folder that keeps them."""

import json
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from entityrank._runtime.folders import INDEX, StoredFolder, writing_folder
from entityrank._runtime.progress import log
from entityrank.qa.collection import Collection, Unreadable
from entityrank.qa.index_files import ARRAY_TYPES, SOURCES, TERMS, Arrays, opened
from entityrank.qa.passages import Excerpt, Passage
from entityrank.qa.terms import question_terms

is_index = INDEX.is_at


class Hit(NamedTuple):
    passage: Passage
    score: float


@dataclass(frozen=True, eq=False, repr=False)
class Index:
    """A collection of documents, ready for questions. It holds a copy of their text.

    Get one from `build_index`, `update_index` or `Index.load`. Its length is the number of passages.

    Attributes
    ----------
    documents : int
        The number of documents.
    """

    _terms: dict[str, int]
    _arrays: Arrays
    _passages: Sequence[Passage]  # in reading order
    _collection: Collection | None  # version 1 did not record it
    documents: int
    _stored: StoredFolder | None = None

    def __len__(self) -> int:
        return len(self._passages)

    def __repr__(self) -> str:
        return f"<Index of {self.documents:,} document(s) in {len(self):,} passage(s)>"

    @property
    def unreadable(self) -> tuple[Unreadable, ...]:
        """The `file` and the `reason`, for each file that was left out in whole or in part."""
        return self._collection.unreadable if self._collection else ()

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
        hits, taken = [], set[int]()
        for number, score in self._best(question, count):
            if number not in taken:
                hits.append(Hit(self._widened(number, widen_to, taken), score))
        return hits

    def _best(self, question: str, count: int) -> list[tuple[int, float]]:
        """The numbers of the best passages, with their scores."""
        scores = np.zeros(len(self), np.float32)
        for term in filter(None, map(self._terms.get, question_terms(question))):
            uses = slice(*self._arrays["term_starts"][term : term + 2].tolist())
            scores[self._arrays["rows"][uses]] += self._arrays["weights"][uses]
        best = np.flatnonzero(scores)
        if len(best) > count:
            best = best[scores[best] >= np.partition(scores[best], -count)[-count]]
        best = best[np.argsort(-scores[best], kind="stable")][:count]
        return list(zip(best.tolist(), scores[best].tolist(), strict=True))

    def passage(self, number: int) -> Passage:
        """Get one passage.

        Parameters
        ----------
        number : int
            From 0, in reading order.

        Returns
        -------
        (text, file, record, start, page)
        """
        return self._passages[number]

    def _widened(self, number: int, room: int, taken: set[int]) -> Passage:
        parts = {number: self.passage(number)}
        room -= len(parts[number].text)
        while room > 0:
            size = len(parts)
            for edge, step in ((min(parts), -1), (max(parts), 1)):
                if 0 <= edge + step < len(self) and edge + step not in taken:
                    neighbour = self.passage(edge + step)
                    is_same_document = (neighbour if step > 0 else parts[edge]).start > 0
                    is_alike = is_navigation(neighbour) == is_navigation(parts[number])
                    if is_same_document and is_alike and len(neighbour.text) <= room:
                        parts[edge + step] = neighbour
                        room -= len(neighbour.text)
            if len(parts) == size:
                break
        taken.update(parts)
        in_order = [parts[each] for each in sorted(parts)]
        blocks = [block for each in in_order for block in getattr(each, "blocks", ())]
        return Excerpt.of(("".join(each.text for each in in_order), *in_order[0][1:]), blocks)

    def save(self, folder: str | Path) -> None:
        """Write the index, which appears whole or not at all.

        Parameters
        ----------
        folder : str or Path
            A new or empty folder, or an earlier index. Other files in that are kept.
        """
        with writing_folder(folder, INDEX) as draft:
            draft.facts["documents"] = self.documents
            if self._collection is None:
                assert self._stored
                for name in self._stored.files:
                    shutil.copyfile(self._stored.path / name, draft.path / name)
                return
            for name in ARRAY_TYPES:
                (draft.path / name).write_bytes(self._arrays[name][:].data)  # `tofile` hides why it failed
            (draft.path / TERMS).write_text(json.dumps(list(self._terms)))
            (draft.path / SOURCES).write_text(self._collection.to_json())

    @classmethod
    def load(cls, folder: str | Path) -> "Index":
        """Open an index, with a warning if its documents have changed. A question reads only what it needs.

        Parameters
        ----------
        folder : str or Path

        Returns
        -------
        Index
        """
        index = cls._opened(folder)
        if changed := index._collection and index._collection.changed_files():
            log.warning(
                "The index is out of date: %s file(s), such as %s, are new, changed or gone; "
                "run `entityrank index --update %s`",
                *(f"{len(changed):,}", changed[0], folder),
            )
        return index

    @classmethod
    def _opened(cls, folder: str | Path) -> "Index":
        stored = StoredFolder(folder, INDEX)
        terms, arrays, passages = opened(stored)
        with stored.reading():
            collection = Collection.from_json(stored.read(SOURCES)) if SOURCES in stored.files else None
            numbers = dict(zip(terms, range(len(terms)), strict=True))
            return cls(numbers, arrays, passages, collection, stored.facts["documents"], stored)


def is_navigation(passage: Passage) -> bool:
    return any(block.kind == "navigation" for block in getattr(passage, "blocks", ())[:1])
