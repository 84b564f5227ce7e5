"""Whether answers favour some places in an order of the candidates, such as that of first mention."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from entityrank.analysis.intervals import mean_interval
from entityrank.report.elements import Interval

_BANDS = {"1st": 1, "2nd": 2, "3rd": 3, "4th": 4, "5th to 10th": 10, "later": np.inf}  # each one's last place


class Band(NamedTuple):
    """The share of the answers at some places, and the share that a random candidate would give."""

    place: str
    share: float
    interval: Interval
    chance: float
    answers: int  # at these places
    questions: int  # that have such an order


def place_bias(places: Sequence[int], sizes: Sequence[int], passages: Sequence[str]) -> tuple[Band, ...]:
    """For each question: its answer's place counted from 1, its number of candidates, and its passage."""
    place, size, bands, before = np.array(places), np.array(sizes), [], 0.0
    for name, last in _BANDS.items():
        if (size > before).any():
            inside = (place > before) & (place <= last)
            chance = (size.clip(before, last) - before) / size
            share = float(inside.mean()), mean_interval(inside, passages)
            bands.append(Band(name, *share, float(chance.mean()), int(inside.sum()), len(inside)))
        before = last
    return tuple(bands)
