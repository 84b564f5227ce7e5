"""The questions to stop early on, where the user gives none."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from entityrank.data.hashing import text_hash
from entityrank.data.splits import JoinedGroups, choose_validation_groups
from entityrank.neural.inputs.dataset import Dataset

_LEAST, _MOST = 100, 2000  # questions: fewer are too few to judge by, and more slow each check


def hold_out(dataset: Dataset, fraction: float, seed: int) -> Iterator[tuple[Dataset, Dataset]]:
    """Training and validation parts that share no group or passage; then those of a version 1 checkpoint."""
    for joined, choose in (JoinedGroups(), choose_validation_groups), (_JoinedV1(), _choose_v1):
        for passage in dataset.passages:
            joined.add(passage.group, passage.digest)
        sizes = Counter(joined.name(passage.group) for passage in dataset.passages for _ in passage.questions)
        chosen = choose(sizes, fraction, seed, most=_MOST)
        is_enough = _LEAST <= sum(sizes[group] for group in chosen) < dataset.questions
        held_out = [is_enough and joined.name(passage.group) in chosen for passage in dataset.passages]
        yield (
            replace(
                dataset, passages=[p for p, held in zip(dataset.passages, held_out, strict=True) if not held]
            ),
            replace(
                dataset, passages=[p for p, held in zip(dataset.passages, held_out, strict=True) if held]
            ),
        )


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
