"""Training questions in chunks on disk, and the record of which of them the components were fitted on."""

import pickle
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import lru_cache
from hashlib import blake2b
from pathlib import Path
from typing import NamedTuple

import numpy as np

from entityrank._runtime.hashes import text_hash, word_hash
from entityrank._runtime.progress import bar
from entityrank._runtime.workers import in_chunks
from entityrank.data.example import Example
from entityrank.data.splits import JoinedGroups, fold_of
from entityrank.errors import InputError
from entityrank.text.arrays import Ints

_FOLD_BITS = 3  # a mask


@lru_cache(maxsize=1)
def passage_key(passage: str) -> int:
    """Equal for passages that differ only in case and spacing. Its last bits are free for a fold."""
    return word_hash(" ".join(passage.lower().split())) & ~_FOLD_BITS


class FittedGroups(NamedTuple):
    """Sorted hashes of groups, and of passages with their folds. A file of format version 1 knows no passages."""

    groups: Ints = np.zeros(0, np.int64)
    passages: Ints = np.zeros(0, np.int64)

    def adding(self, passage_groups: Mapping[int, str]) -> "FittedGroups":
        groups = np.array([word_hash(group) for group in set(passage_groups.values())], np.int64)
        passages = np.array([key | fold_of(group) for key, group in passage_groups.items()], np.int64)
        return FittedGroups(np.union1d(self.groups, groups), np.union1d(self.passages, passages))

    def fold(self, key: int, group: str) -> int | None:
        """The fold that held this passage, or else this group; None if neither was seen."""
        place = self.passages.searchsorted(key)
        if place < len(self.passages) and self.passages[place] & ~_FOLD_BITS == key:
            return int(self.passages[place] & _FOLD_BITS)
        return fold_of(group) if self.has_group(group) else None

    def fold_of(self, example: Example) -> int | None:
        return self.fold(passage_key(example.passage), example.group)

    def has_group(self, group: str) -> bool:
        place = self.groups.searchsorted(wanted := word_hash(group))
        return bool(place < len(self.groups) and self.groups[place] == wanted)


CHUNK_QUESTIONS, BATCH_QUESTIONS = 2000, 250


class TrainingBatch(NamedTuple):
    """Some consecutive questions, from number `first` on."""

    first: int
    examples: list[Example]
    held_out_groups: frozenset[str]

    @property
    def training(self) -> list[Example]:
        return [example for example in self.examples if example.group not in self.held_out_groups]

    @property
    def held_out(self) -> list[Example]:
        return [example for example in self.examples if example.group in self.held_out_groups]


class Chunk(NamedTuple):
    """Some questions, still packed, with the part of the corpus's split that concerns them."""

    first: int
    packed: bytes
    merged: Mapping[str, str]
    held_out: frozenset[str]

    def examples(self) -> list[Example]:
        examples = pickle.loads(self.packed)
        return [replace(e, group=self.merged[e.group]) if e.group in self.merged else e for e in examples]

    def batches(self, size: int = BATCH_QUESTIONS) -> Iterator[TrainingBatch]:
        for number, examples in enumerate(in_chunks(self.examples(), size)):
            yield TrainingBatch(self.first + number * size, examples, self.held_out)


class ChunkStore:
    """Groups that share a passage become one. `digest` identifies the questions and their order."""

    def __init__(self, examples: Iterable[Example], folder: Path) -> None:
        self._folder = folder
        self._joined = JoinedGroups()
        self._chunk_groups: list[Counter[str]] = []
        self.questions = self.answered = 0
        self.language = ""  # of the first question
        self.held_out: frozenset[str] = frozenset()
        digest = blake2b(digest_size=16)
        with bar("Reading") as advance:
            for number, chunk in enumerate(in_chunks(examples, CHUNK_QUESTIONS)):
                for example in chunk:
                    self._joined.add(example.group, passage_key(example.passage))
                (folder / f"{number}.chunk").write_bytes(pickle.dumps(chunk, pickle.HIGHEST_PROTOCOL))
                digest.update(repr(list(map(_identity, chunk))).encode())
                self._chunk_groups.append(Counter(example.group for example in chunk))
                self.questions += len(chunk)
                self.language = self.language or chunk[0].language
                self.answered += sum(bool(example.answers) for example in chunk)
                advance(len(chunk))
        if not self.questions:
            raise InputError("there are no questions to work on")
        self.digest = digest.hexdigest()

    def __len__(self) -> int:
        return len(self._chunk_groups)

    @property
    def is_worth_workers(self) -> bool:
        """On one chunk, starting them would take longer than the work."""
        return len(self) > 1

    def size_of(self, chunk: int) -> int:
        return self._chunk_groups[chunk].total()

    def group_sizes(self) -> Counter[str]:
        sizes: Counter[str] = Counter()
        for groups in self._chunk_groups:
            for group, size in groups.items():
                sizes[self._joined.name(group)] += size
        return sizes

    def passage_groups(self) -> dict[int, str]:
        """Each passage's group, by `passage_key`."""
        return {key: self._joined.name(group) for key, group in self._joined.first_groups.items()}

    def chunks(self, numbers: Iterable[int] | None = None) -> Iterator[Chunk]:
        for number in range(len(self)) if numbers is None else numbers:
            roots = {group: self._joined.name(group) for group in self._chunk_groups[number]}
            merged = {group: root for group, root in roots.items() if root != group}
            packed = (self._folder / f"{number}.chunk").read_bytes()
            yield Chunk(number * CHUNK_QUESTIONS, packed, merged, self.held_out.intersection(roots.values()))


def _identity(e: Example) -> tuple[object, ...]:
    """All that shapes a question's rows. A pickle would also depend on which equal objects are one."""
    shape = (
        e.candidates,
        e.tokenized,
        e.language,
        e.blocks,
        e.anchor,
        e.data,
        [c.data for c in e.candidates or ()],
    )
    return text_hash(e.passage), e.question, e.id, e.group, e.answers, *shape
