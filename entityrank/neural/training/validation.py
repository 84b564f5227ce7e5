"""The questions to stop early on, where the user gives none."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from entityrank._runtime.hashes import text_hash
from entityrank.data.splits import JoinedGroups, choose_validation_groups
from entityrank.neural.dataset import Dataset

_LEAST, _MOST = 100, 2000  # questions: fewer are too few to judge by, and more slow each check


def hold_out(dataset: Dataset, fraction: float, seed: int) -> Iterator[tuple[Dataset, Dataset]]:
    """Training and validation parts that share no group or passage; then those of a version 1 checkpoint."""
    for joined, choose in (JoinedGroups(), choose_validation_groups), (_JoinedV1(), _choose_v1):
        for group, digest in zip(dataset.groups, dataset.digests, strict=True):
            joined.add(group, digest)
        names = list(map(joined.name, dataset.groups))
        sizes = Counter(names[passage] for passage in dataset.passage_of.tolist())
        chosen = choose(sizes, fraction, seed, most=_MOST)
        is_enough = _LEAST <= sum(sizes[group] for group in chosen) < len(dataset)
        is_held_out = np.array([is_enough and name in chosen for name in names], np.bool_)[dataset.passage_of]
        yield dataset.where(~is_held_out), dataset.where(is_held_out)


class _JoinedV1(JoinedGroups):
    def _kept_first(self, earlier: str, later: str) -> list[str]:
        return [earlier, later]


def _choose_v1(sizes: Counter[str], fraction: float, seed: int, most: int) -> frozenset[str]:
    wanted, chosen, size = min(fraction * sizes.total(), most), [], 0
    for group in sorted(sizes, key=lambda group: text_hash(f"{seed} {group}")):
        if size < wanted and size + sizes[group] <= 2 * wanted:
            chosen.append(group)
            size += sizes[group]
    return frozenset(chosen)
