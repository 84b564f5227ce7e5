"""Splits by group, so that no story or book lies on both sides of one."""

from collections.abc import Collection, Hashable, Mapping
from typing import Any

import numpy as np

from entityrank._runtime.hashes import word_hash
from entityrank.errors import InputError

FOLDS = 3
MOST_HELD_OUT = 10_000  # questions; more would sharpen early stopping no further

RandomState = int | np.random.RandomState | np.random.Generator | None


def seed_from(random_state: RandomState) -> int:
    """scikit-learn's `random_state` as a seed that a file can record. None is 0, so that every run repeats."""
    if isinstance(random_state, np.random.RandomState | np.random.Generator):
        return int.from_bytes(random_state.bytes(4)) >> 1
    return int(random_state or 0)


class JoinedGroups:
    """Groups that share a passage count as one, under the first of their names in sorted order."""

    def __init__(self) -> None:
        self._parents: dict[str, str] = {}
        self.first_groups: dict[Any, str] = {}  # of each passage

    def add(self, group: str, passage: Hashable) -> None:
        """Note that a group holds a passage, which is given by its hash."""
        earlier = self.first_groups.setdefault(passage, group)
        kept, absorbed = sorted([self.name(earlier), self.name(group)])
        if kept != absorbed:
            self._parents[absorbed] = kept

    def name(self, group: str) -> str:
        while group in self._parents:
            group = self._parents[group]
        return group


def fold_of(group: str) -> int:
    return word_hash(group) % FOLDS


def choose_validation_groups(
    sizes: Mapping[str, int],
    fraction: float,
    seed: int,
    barred: Collection[str] = (),
    most: int = MOST_HELD_OUT,
) -> frozenset[str]:
    """Whole groups that hold about `fraction` of the questions. At least one group is left to train on."""
    if not 0 <= fraction < 1:
        raise InputError(f"the validation fraction must be at least 0 and under 1, not {fraction}")
    total = sum(sizes.values())
    wanted = min(fraction * total, most)
    chosen, count = [], 0
    for group in sorted(sizes.keys() - barred, key=lambda group: word_hash(f"{seed} {group}")):
        if count < wanted and count + sizes[group] <= max(fraction, 0.5) * total:
            chosen.append(group)
            count += sizes[group]
    return frozenset(chosen)
