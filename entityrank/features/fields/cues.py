"""Cues: the many sparse features of a span, which the first stage weighs. They are the same for every field."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from entityrank.candidates.field_text import symbol
from entityrank.text.arrays import Floats, Ints

# A cue is named `family.detail`. Its scale is the spread of the prior on its weights.
SCALES = {
    "words.edge": 0.8,
    "words.inside": 0.9,
    "words.lines": 2.4,
    "words.head": 0.4,
    "words.known": 1.2,
    "meaning.inside": 3.2,
    "meaning.head": 1.0,
    "meaning.near": 0.8,
    "meaning.verb": 1.6,
    "meaning.states": 2.0,
    "meaning.sentence": 3.2,
    "meaning.document": 3.0,
    "meaning.edge": 1.7,
    "shape.edge": 0.6,
    "shape.inside": 1.6,
    "shape.span": 3.1,
    "shape.length": 0.5,
    "shape.bell": 1.0,
    "position.bell": 2.1,
    "position.place": 0.9,
    "position.order": 0.5,
    "syntax.verbs": 0.8,
    "syntax.edge": 0.6,
    "syntax.head": 1.1,
    "syntax.span": 0.6,
    "type.edge": 0.6,
    "type.span": 1.1,
    "type.amount": 1.1,
    "neighbours.next": 0.4,
    "neighbours.near": 0.7,
    "neighbours.far": 0.4,
    "neighbours.document": 1.5,
    "neighbours.passage": 0.8,
    "neighbours.sentence": 1.4,
    "layout.left": 0.8,
    "layout.right": 0.3,
    "layout.above": 0.5,
    "layout.below": 0.5,
    "layout.edge": 0.6,
    "repetition.count": 0.7,
    "repetition.others": 2.0,
    "heading.match": 0.7,
    "prior.span": 0.8,
}
# What holds of most fields' values before any is seen: the means of the weights of `prior.span`.
PRIOR = {
    "cuts_entity": -0.8,
    "cuts_name": -0.8,
    "cuts_long_name": -0.4,
    "is_name": 0.5,
    "cuts_line": -0.9,
    "cuts_value": -2.0,
    "cuts_word": -2.0,
    "is_lines": 0.8,
    "unbalanced": -2.1,
    "crosses_sentence": -1.5,
    "stop_word_edge": -1.4,
    "is_broken_phrase": -0.5,
    "log_length": 0.6,
    "heading_passage": 1.0,
}
# Likewise those of `heading.match`.
HEADING_PRIOR = {
    "heading_label": 1.0,
    "heading_sentence": 0.5,
    "heading_like": 0.9,
    "heading_left": 1.0,
    "heading_above": 0.8,
    "heading_near": 0.3,
}
FAMILIES = tuple(dict.fromkeys(cue.partition(".")[0] for cue in SCALES))

_CUE_SHIFT = 40  # a key's higher bits tell its cue
_ODD = np.uint64(0x9E3779B97F4A7C15)


class DenseCues(NamedTuple):
    """`matrix` has a row for each of some units, and a column for each key."""

    units: Ints
    keys: Ints
    matrix: Floats


class Cues(NamedTuple):
    """A span's features are the sum of its units': its first token, its last, its head, its words and so on.

    So a token's are found once, however many spans share it. `pool` is spans by units, and `features` units by `keys`.
    """

    pool: sparse.csr_array
    features: sparse.csr_array
    keys: Ints
    dense: Sequence[DenseCues]

    @classmethod
    def of(cls, parts: Sequence["Units"]) -> "Cues":
        firsts = np.cumsum([0, *(part.size for part in parts)])
        rows = [each[0] + first for part, first in zip(parts, firsts, strict=False) for each in part.entries]
        keys, values = (np.concatenate([each[n] for part in parts for each in part.entries]) for n in (1, 2))
        distinct, columns = np.unique(keys, return_inverse=True)
        features = sparse.csr_array((values, (np.concatenate(rows), columns)), (firsts[-1], len(distinct)))
        dense = [
            DenseCues(first + np.arange(part.size), *map(np.hstack, zip(*part.dense, strict=True)))
            for part, first in zip(parts, firsts, strict=False)
            if part.dense
        ]
        return cls(
            sparse.hstack([part.pool for part in parts], "csr"), features, distinct.astype(np.int64), dense
        )

    def select(self, spans: Ints) -> "Cues":
        """Those of some spans, without the units that these do not use."""
        pool = self.pool[spans]
        is_used = np.bincount(pool.indices, minlength=pool.shape[1]) > 0
        numbers = is_used.cumsum() - 1
        pool = sparse.csr_array(
            (pool.data, numbers[pool.indices], pool.indptr), (len(spans), numbers[-1] + 1)
        )
        dense = [
            DenseCues(numbers[units[is_used[units]]], keys, matrix[is_used[units]])
            for units, keys, matrix in self.dense
        ]
        return Cues(pool, self.features[np.flatnonzero(is_used)], self.keys, dense)


class Units:
    """Gathers the features of one sort of unit. `pool` says how much of each a span has."""

    def __init__(self, pool: sparse.csr_array) -> None:
        self.pool, self.size = pool, pool.shape[1]
        self.entries: list[tuple[Ints, Ints, Floats]] = []
        self.dense: list[tuple[Ints, Floats]] = []

    @classmethod
    def at(cls, units: Ints) -> tuple["Units", Ints]:
        """Where each span has one unit. Also the distinct units, which the features are to be given for."""
        distinct, columns = np.unique(units, return_inverse=True)
        entries = np.ones(len(units), np.float32), columns, np.arange(len(units) + 1)
        return cls(sparse.csr_array(entries, (len(units), len(distinct)))), distinct

    def add(
        self, cue: str, name: str, *symbols: ArrayLike, value: ArrayLike = 1, rows: Ints | None = None
    ) -> None:
        """A feature for each combination of the symbols, which have an entry or a row for each unit, or for `rows`."""
        keys = keys_of(cue, name, *symbols)
        values = np.broadcast_to(np.asarray(value, np.float32), keys.shape)
        kept = values.nonzero()
        self.entries.append((kept[0] if rows is None else rows[kept[0]], keys[kept], values[kept]))

    def add_vectors(self, cue: str, name: str, matrix: np.ndarray) -> None:
        self.dense.append((_numbered_keys(cue, name, matrix.shape[1]), matrix.astype(np.float32, copy=False)))

    def add_numbers(self, cue: str, columns: dict[str, ArrayLike]) -> None:
        self.dense.append((named_keys(cue, *columns), np.array(list(columns.values()), np.float32).T))


def keys_of(cue: str, name: str, *symbols: ArrayLike) -> Ints:
    keys = np.array([symbol(name)], np.uint64)
    for each in symbols:
        keys = (keys * _ODD + np.asarray(each, np.int64).view(np.uint64)) * _ODD
        keys ^= keys >> np.uint64(29)
    return (keys >> np.uint64(64 - _CUE_SHIFT)).view(np.int64) | _number_of(cue) << _CUE_SHIFT


@cache
def named_keys(cue: str, *names: str) -> Ints:
    return np.concatenate([keys_of(cue, name) for name in names])


@cache
def _numbered_keys(cue: str, name: str, count: int) -> Ints:
    return keys_of(cue, name, np.arange(count))


def _number_of(cue: str) -> int:
    return symbol(cue) % (1 << 63 - _CUE_SHIFT)


_NUMBERS = np.array(list(map(_number_of, SCALES)))


def by_cue(keys: Ints, values: ArrayLike) -> np.ndarray:
    """For each key, the value of its cue. The values are in the order of `SCALES`."""
    order = _NUMBERS.argsort()
    return np.asarray(values)[order][_NUMBERS[order].searchsorted(keys >> _CUE_SHIFT)]
