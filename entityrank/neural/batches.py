"""Padded batches of passages of about one length. A passage is there once, for all its questions."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from entityrank.neural.dataset import Dataset, Ragged, ReaderVocabulary, forms_of, shapes_of

_BATCHES_IN_A_BUCKET = 50

Plan = np.ndarray  # the numbers of a batch's questions


class Texts(NamedTuple):
    """The tensors are [texts, places]. `mask` is false at padding. `lengths` stays on the host."""

    words: Tensor
    entities: Tensor
    forms: Tensor
    shapes: Tensor
    mask: Tensor
    lengths: np.ndarray


class Mentions(NamedTuple):
    """For each token of each mention: its place, its candidate, and its share of the mention (0 at padding)."""

    places: Tensor
    candidates: Tensor
    shares: Tensor


class ReaderBatch(NamedTuple):
    """`passages` and `passage_mentions` have a row for each passage, and the rest for each question."""

    passages: Texts
    passage_mentions: Mentions
    questions: Texts
    passage_of: Tensor
    passage_lengths: np.ndarray
    most_questions: int  # on one passage
    blank: Tensor
    in_passage: Tensor  # [questions, candidates]
    answers: Tensor  # [questions, answers, 2], as in `encoding.Question`; -1 at padding

    @property
    def passage_mask(self) -> Tensor:
        return self.passages.mask[self.passage_of]

    @property
    def mentions(self) -> Mentions:
        return Mentions(*(each[self.passage_of] for each in self.passage_mentions))

    @property
    def right(self) -> Tensor:
        """[questions, candidates]"""
        numbers = torch.arange(self.in_passage.shape[1], device=self.answers.device)
        return (self.answers[:, :, :1] == numbers).any(dim=1)

    def shared_words(self) -> Tensor:
        """[questions, places, question words]: whether the two are one word."""
        same = self.passages.forms[self.passage_of, :, None] == self.questions.forms[:, None, :]
        return same & self.passage_mask[:, :, None] & self.questions.mask[:, None, :]


def plan_in_order(dataset: Dataset, size: int) -> list[Plan]:
    return list(_cut(dataset, [np.unique(dataset.passage_of)], size))


def plan_epoch(dataset: Dataset, size: int, random: np.random.Generator) -> list[Plan]:
    """Shuffle, sort each bucket of passages by length, cut it into batches, and shuffle those."""
    passages = np.unique(dataset.passage_of)
    shuffled = passages[random.permutation(len(passages))]
    buckets = np.array_split(shuffled, 1 + len(dataset) // (size * _BATCHES_IN_A_BUCKET))
    plans = list(_cut(dataset, buckets, size))
    return [plans[number] for number in random.permutation(len(plans))]


def _cut(dataset: Dataset, buckets: Sequence[np.ndarray], size: int) -> Iterator[Plan]:
    counts = dataset.question_counts()
    ends = counts.cumsum()
    for bucket in buckets:
        passages = bucket[dataset.passages.lengths[bucket].argsort(kind="stable")]
        own = counts[passages]
        questions = np.arange(own.sum()) + (ends[passages] - own.cumsum()).repeat(own)
        yield from (questions[start : start + size] for start in range(0, len(questions), size))


class _Numbers(NamedTuple):
    """The same numbers twice, since shapes must be known without asking the device."""

    host: np.ndarray
    device: Tensor


class _Resident:
    """A `Ragged` on a device."""

    def __init__(self, ragged: Ragged, device: torch.device) -> None:
        rows = ragged.rows if len(ragged.rows) else np.zeros((1, ragged.rows.shape[1]), np.int32)
        self.lengths = ragged.lengths
        self._rows, self._starts, self._lengths = (
            torch.as_tensor(each, device=device) for each in (rows, ragged.starts, ragged.lengths)
        )

    def padded(self, items: _Numbers, padding: int = 0) -> tuple[Tensor, Tensor]:
        """[items, places, columns], and its mask."""
        places = torch.arange(int(self.lengths[items.host].max(initial=1)), device=self._rows.device)
        mask = places < self._lengths[items.device, None]
        rows = self._rows[(self._starts[items.device, None] + places) * mask].long()
        return rows.masked_fill(~mask[:, :, None], padding), mask


class Batches:
    """A dataset on a device. Batches are gathered there, so a step copies nothing and waits for nothing."""

    def __init__(self, dataset: Dataset, vocabulary: ReaderVocabulary, device: torch.device) -> None:
        self.dataset, self._device = dataset, device
        self._passages, self._mentions, self._questions, self._answers = (
            _Resident(each, device)
            for each in (dataset.passages, dataset.mentions, dataset.questions, dataset.answers)
        )
        self._words, self._forms, self._shapes = (
            torch.as_tensor(table(dataset.spellings), device=device)
            for table in (vocabulary.rows, forms_of, shapes_of)
        )
        self._blanks = torch.as_tensor(dataset.blanks, device=device)
        self._mentioned = torch.as_tensor(dataset.mentioned[dataset.passage_of], device=device)

    def of(self, plans: Sequence[Plan]) -> Iterator[ReaderBatch]:
        """All the plans go to the device in one copy."""
        arrays = []
        for plan in plans:
            own = self.dataset.passage_of[plan]
            is_first = np.diff(own, prepend=-1) != 0
            arrays += [plan, own[is_first], is_first.cumsum() - 1]
        if arrays:
            copies = torch.as_tensor(np.concatenate(arrays), device=self._device).split(
                list(map(len, arrays))
            )
            numbers = list(map(_Numbers, arrays, copies))
            yield from map(self._batch, numbers[::3], numbers[1::3], numbers[2::3])

    def _batch(self, questions: _Numbers, passages: _Numbers, passage_of: _Numbers) -> ReaderBatch:
        places, candidates, lengths = self._mentions.padded(passages)[0].unbind(dim=2)
        most_candidates = int(self.dataset.candidate_counts[passages.host].max(initial=1))
        return ReaderBatch(
            self._texts(self._passages, passages),
            Mentions(places, candidates, (lengths > 0) / lengths.clamp(min=1)),
            self._texts(self._questions, questions),
            passage_of.device,
            self._passages.lengths[passages.host][passage_of.host],
            int(np.bincount(passage_of.host).max()),
            self._blanks[questions.device],
            torch.arange(most_candidates, device=self._device) < self._mentioned[questions.device, None],
            self._answers.padded(questions, padding=-1)[0],
        )

    def _texts(self, texts: _Resident, numbers: _Numbers) -> Texts:
        tokens, mask = texts.padded(numbers)
        spellings, entities = tokens.unbind(dim=2)
        words, forms, shapes = (table[spellings] for table in (self._words, self._forms, self._shapes))
        return Texts(words, entities, forms, shapes, mask, texts.lengths[numbers.host])
