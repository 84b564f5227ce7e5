"""The questions to stop early on, where the user gives none."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from entityrank._runtime.migrate import version_1_held_out
from entityrank.data.splits import JoinedGroups, choose_validation_groups
from entityrank.neural.dataset import Dataset

_LEAST, _MOST = 100, 2000  # questions: fewer are too few to judge by, and more slow each check


def hold_out(dataset: Dataset, fraction: float, seed: int) -> Iterator[tuple[Dataset, Dataset]]:
    """Training and validation parts that share no group or passage; then those of a version 1 checkpoint."""
    joined, passages = JoinedGroups(), dataset.passage_of.tolist()
    for group, digest in zip(dataset.groups, dataset.digests, strict=True):
        joined.add(group, digest)
    names = [joined.name(dataset.groups[passage]) for passage in passages]
    chosen = choose_validation_groups(Counter(names), fraction, seed, most=_MOST)
    yield _parts(dataset, [name in chosen for name in names])
    yield _parts(
        dataset, version_1_held_out(dataset.groups, dataset.digests, passages, fraction, seed, _MOST)
    )


def _parts(dataset: Dataset, chosen: list[bool]) -> tuple[Dataset, Dataset]:
    is_held_out = np.array(chosen, np.bool_) & (_LEAST <= sum(chosen) < len(dataset))
    return dataset.where(~is_held_out), dataset.where(is_held_out)
