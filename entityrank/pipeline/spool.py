"""Questions parked on disk, so that a stream can be read several times in little memory."""

import pickle
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from hashlib import blake2b
from pathlib import Path
from typing import NamedTuple

from entityrank.data.example import Example
from entityrank.data.hashing import text_hash
from entityrank.data.splits import JoinedGroups
from entityrank.errors import InputError
from entityrank.pipeline.seen import passage_key
from entityrank.pipeline.workers import in_chunks
from entityrank.progress import bar

CHUNK_QUESTIONS, BATCH_QUESTIONS = 2000, 250


class Batch(NamedTuple):
    """Some consecutive questions, from number `first` on, in their two parts."""

    first: int
    training: list[Example]
    held_out: list[Example]


class Chunk(NamedTuple):
    """Some questions, still packed, with the part of the corpus's split that concerns them."""

    first: int
    packed: bytes
    merged: Mapping[str, str]
    held_out: frozenset[str]

    def examples(self) -> list[Example]:
        examples = pickle.loads(self.packed)
        return [replace(e, group=self.merged[e.group]) if e.group in self.merged else e for e in examples]

    def batches(self, size: int = BATCH_QUESTIONS) -> Iterator[Batch]:
        for number, examples in enumerate(in_chunks(self.examples(), size)):
            training = [example for example in examples if example.group not in self.held_out]
            yield Batch(
                self.first + number * size, training, [e for e in examples if e.group in self.held_out]
            )


class Spool:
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
    return text_hash(e.passage), e.question, e.id, e.group, e.answers, e.candidates, e.tokenized, e.language
