"""Padded batches of passages of about one length. A passage is there once, for all its questions."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from entityrank.neural.inputs.dataset import Passage, Tokens

_BATCHES_IN_A_BUCKET = 50

# For each question of a batch, the number of its passage and its own number there.
Plan = list[tuple[int, int]]


class Texts(NamedTuple):
    """Each is [texts, places]. `mask` is false at padding."""

    words: Tensor
    entities: Tensor
    mask: Tensor


class Batch(NamedTuple):
    """All but `passages` have a row for each question."""

    passages: Texts
    questions: Texts
    passage_of: Tensor
    blank: Tensor
    # For each token of each mention: its place, its candidate, and its share of the mention (0 at padding).
    mention_places: Tensor
    mention_candidates: Tensor
    mention_shares: Tensor
    # [questions, candidates]
    in_passage: Tensor
    right: Tensor

    @property
    def passage_mask(self) -> Tensor:
        return self.passages.mask[self.passage_of]


def plan_in_order(passages: Sequence[Passage], size: int) -> list[Plan]:
    return list(_cut(passages, range(len(passages)), size))


def plan_epoch(passages: Sequence[Passage], size: int, random: np.random.Generator) -> list[Plan]:
    """Shuffle, sort each bucket of passages by length, cut it into batches, and shuffle those."""
    questions = sum(len(passage.questions) for passage in passages)
    buckets = np.array_split(
        random.permutation(len(passages)), 1 + questions // (size * _BATCHES_IN_A_BUCKET)
    )
    plans = [plan for bucket in buckets for plan in _cut(passages, bucket.tolist(), size)]
    return [plans[number] for number in random.permutation(len(plans))]


def _cut(passages: Sequence[Passage], numbers: Sequence[int], size: int) -> Iterator[Plan]:
    by_length = sorted(numbers, key=lambda number: len(passages[number].tokens.spellings))
    questions = [(number, own) for number in by_length for own in range(len(passages[number].questions))]
    return (questions[start : start + size] for start in range(0, len(questions), size))


def make_batch(passages: Sequence[Passage], plan: Plan, rows: np.ndarray, device: torch.device) -> Batch:
    """`rows` gives each spelling's row in the vocabulary."""

    def tensor(array: object) -> Tensor:
        return torch.as_tensor(array, device=device)

    def texts(tokens: Sequence[Tokens]) -> Texts:
        spellings, entities = (_padded(arrays) for arrays in zip(*tokens, strict=True))
        mask = np.arange(spellings.shape[1]) < np.array([[len(each.spellings)] for each in tokens])
        return Texts(tensor(rows[spellings]), tensor(entities), tensor(mask))

    distinct = {number: row for row, number in enumerate(dict.fromkeys(number for number, _ in plan))}
    own = [passages[number] for number, _ in plan]
    questions = [passages[number].questions[index] for number, index in plan]
    places, candidates, lengths = (_padded([p.mentions[:, column] for p in own]) for column in range(3))
    right = np.zeros((len(plan), max(1, *(len(passage.candidates) for passage in own))), bool)
    for row, question in zip(right, questions, strict=True):
        row[list(question.right)] = True
    return Batch(
        texts([passages[number].tokens for number in distinct]),
        texts([question.tokens for question in questions]),
        tensor([distinct[number] for number, _ in plan]),
        tensor([question.blank for question in questions]),
        tensor(places),
        tensor(candidates),
        tensor(((lengths > 0) / lengths.clip(1)).astype(np.float32)),
        tensor(np.arange(right.shape[1]) < np.array([[passage.mentioned] for passage in own])),
        tensor(right),
    )


def _padded(arrays: Sequence[np.ndarray]) -> np.ndarray:
    padded = np.zeros((len(arrays), max(1, *map(len, arrays))), np.int64)
    for row, array in zip(padded, arrays, strict=True):
        row[: len(array)] = array
    return padded
