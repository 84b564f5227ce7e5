"""Which questions a featurizer's components were fitted on, so that no training row sees its own answer."""

from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from entityrank.data.example import Example
from entityrank.data.hashing import word_hash
from entityrank.data.splits import fold_of
from entityrank.text.arrays import Ints

_FOLD_BITS = 3  # a mask


@lru_cache(maxsize=1)
def passage_key(passage: str) -> int:
    """Equal for passages that differ only in case and spacing. Its last bits are free for a fold."""
    return word_hash(" ".join(passage.lower().split())) & ~_FOLD_BITS


class Seen(NamedTuple):
    """Sorted hashes of groups, and of passages with their folds. A file of format version 1 knows no passages."""

    groups: Ints = np.zeros(0, np.int64)
    passages: Ints = np.zeros(0, np.int64)

    def adding(self, passage_groups: Mapping[int, str]) -> "Seen":
        groups = np.array([word_hash(group) for group in set(passage_groups.values())], np.int64)
        passages = np.array([key | fold_of(group) for key, group in passage_groups.items()], np.int64)
        return Seen(np.union1d(self.groups, groups), np.union1d(self.passages, passages))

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
