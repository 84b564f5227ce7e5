"""What may be claimed of a field's cell. Each rule is a small logistic regression, fitted on rows that were held out.

Its prior is what holds of fields in general, and its doubt about its own weights counts against a claim.
"""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit, logit, softmax

from entityrank.candidates.field_spans import is_same_value
from entityrank.candidates.field_text import letters_and_digits
from entityrank.candidates.fields import FieldValue
from entityrank.ranking.abstention import Status

_FEWEST_ROWS = 10  # for any claim
_FEWEST_VALUES, _MANY_ROWS = 5, 60  # `absent` needs one of these: values that it has seen, or rows without
_LEAST_CHANCE, _FEWEST_ABOVE = {Status.SURE: 0.85, Status.ABSENT: 0.95}, {Status.SURE: 7, Status.ABSENT: 3}
_MEAN_CHANCE, _MEAN_RIGHT, _NEVER = 0.97, 0.9, 2.0
_CAUTION = (
    0.8  # over the number of rows, about how far the prior holds down the chances of a field that is easy
)
_LOGITS = np.linspace(-9, 9, 37)
_MOST_ITEMS = 25


class LogisticPrior(NamedTuple):
    """The mean and spread of a slope, and of an intercept."""

    slope: tuple[float, float]
    intercept: tuple[float, float]

    def posterior(self, x: ArrayLike, y: ArrayLike) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Slopes and intercepts on a grid, and the weight of each pair."""
        first, second = (each.ravel() for each in np.meshgrid(*[np.linspace(-4, 4, 33)] * 2))
        slopes, intercepts = (
            mean + spread * steps for (mean, spread), steps in zip(self, (first, second), strict=True)
        )
        logits = np.outer(slopes, np.asarray(x, float)) + intercepts[:, None]
        fit = logits @ np.asarray(y, float) - np.logaddexp(0, logits).sum(axis=1)
        return slopes, intercepts, softmax(np.where(slopes < 0, -np.inf, fit - (first**2 + second**2) / 2))

    def fit(self, x: ArrayLike, y: ArrayLike) -> list[float]:
        slopes, intercepts, weights = self.posterior(x, y)
        return [float(weights @ slopes), float(weights @ intercepts)]


STATED = LogisticPrior(
    (0.5, 0.35), (0.0, 1.8)
)  # that there is a value, from the first stage's log-odds of any
_FURTHER_ITEM = LogisticPrior((1.0, 0.2), (0.0, 0.7))
_RIGHT = {
    Status.SURE: LogisticPrior((1.0, 0.3), (0.3, 0.7)),
    Status.ABSENT: LogisticPrior((0.6, 0.3), (-0.2, 0.6)),
}


class FieldGuess(NamedTuple):
    """No `values` means "not stated", and `nearest` is then the best that the document offers."""

    values: tuple[FieldValue, ...]
    probability: float
    status: Status
    nearest: FieldValue | None
    is_list: bool


class RankedValues(NamedTuple):
    """A cell's candidates, best first, with the ranker's probabilities."""

    values: Sequence[FieldValue]
    chances: Sequence[float]

    @property
    def claim(self) -> Status:
        return Status.SURE if self.values[0].mentions else Status.ABSENT

    def further_items(self, list_share: float) -> tuple[list[int], np.ndarray]:
        """The other values that a list could have beside the best, with the log-odds that it does, for most fields."""
        places = [0]
        for place, value in enumerate(self.values if list_share and self.values[0].mentions else ()):
            if value.mentions and not any(_overlap(value, self.values[each]) for each in places):
                places.append(place)
        places = places[1:_MOST_ITEMS]
        evidence = np.array([self.values[each].log_odds for each in places]) + np.log(list_share or 1)
        return places, 0.6 * evidence - 1.2 * np.log(np.arange(len(places)) + 1) + 0.9


def fit_claims(held_out: Sequence[tuple[RankedValues, Sequence[str]]], list_share: float) -> dict[str, Any]:
    """A field's record, from how its rows were ranked and the user's values for them."""
    x, y = list[float](), list[bool]()
    for ranked, items in held_out:
        places, log_odds = ranked.further_items(list_share)
        x += log_odds.tolist()
        y += [any(is_same_value(ranked.values[each].name, item) for item in items) for each in places]
    record: dict[str, Any] = {"further": _FURTHER_ITEM.fit(x, y), "held_out": len(held_out), "right": 0}
    values = sum(bool(items) for _, items in held_out)
    for claim, prior in _RIGHT.items():
        own = [
            (*_chosen(ranked, record, list_share), items)
            for ranked, items in held_out
            if ranked.claim == claim
        ]
        logits, right = (
            [log_odds for _, log_odds, _ in own],
            [_is_right(chosen, items) for chosen, _, items in own],
        )
        slopes, intercepts, weights = prior.posterior(logits, right)
        curve = weights @ expit(np.outer(slopes, _LOGITS) + intercepts[:, None])
        least = _least_claimed(claim, np.interp(logits, _LOGITS, curve), np.array(right), len(held_out))
        is_known = claim == Status.SURE or values >= _FEWEST_VALUES or len(held_out) >= _MANY_ROWS
        record[claim] = {
            "curve": curve.round(5).tolist(),
            "least": least if is_known and len(held_out) >= _FEWEST_ROWS else _NEVER,
        }
        record["right"] += sum(right)
    return record


def guess_of(ranked: RankedValues, record: dict[str, Any], list_share: float) -> FieldGuess:
    values, log_odds = _chosen(ranked, record, list_share)
    probability = float(np.interp(log_odds, _LOGITS, record[ranked.claim]["curve"]))
    is_claimed = probability >= record[ranked.claim]["least"] and not any(
        each.is_ambiguous for each in values
    )
    nearest = next((each for each in ranked.values if each.mentions), None)
    return FieldGuess(
        values, probability, ranked.claim if is_claimed else Status.UNSURE, nearest, list_share > 0
    )


def worth_checking(rows: Sequence[Sequence[tuple[float, str]]], count: int) -> list[int]:
    """From each cell's probability and guess, the rows whose checking should settle most doubt.

    Rows with the same guess are taken to be alike, so one of them stands for the others.
    """
    doubts = [
        {(n, guess or row): 1 - chance for n, (chance, guess) in enumerate(own)}
        for row, own in enumerate(rows)
    ]
    alike, chosen = Counter(key for own in doubts for key in own), list[int]()
    for _ in range(count):
        gains = [sum(doubt * alike[key] ** 0.5 for key, doubt in own.items()) for own in doubts]
        if max(gains, default=0) > 0:
            chosen.append(int(np.argmax(gains)))
            for key in doubts[chosen[-1]]:
                alike[key] = 0
    return chosen


def _chosen(
    ranked: RankedValues, record: dict[str, Any], list_share: float
) -> tuple[tuple[FieldValue, ...], float]:
    """The values in the document's order, and the log-odds, before calibration, that they are right and all."""
    places, log_odds = ranked.further_items(list_share)
    chances = expit(record["further"][0] * log_odds + record["further"][1])
    kept = [0, *(place for place, chance in zip(places, chances, strict=True) if chance > 0.5)]
    chance = sum(ranked.chances[each] for each in kept) * np.maximum(chances, 1 - chances).prod()
    values = sorted(
        (ranked.values[each] for each in kept if ranked.values[each].mentions),
        key=lambda each: min(each.mentions or ()),
    )
    return tuple(values), float(logit(np.clip(chance, *expit(_LOGITS[[0, -1]]))))


def _least_claimed(claim: Status, chances: np.ndarray, right: np.ndarray, rows: int) -> float:
    """The lowest threshold that enough held-out cells reach, and above which they should be, and were, right."""
    for threshold in np.arange(_LEAST_CHANCE[claim], 1, 0.01):
        above = chances >= threshold
        if (
            above.sum() >= _FEWEST_ABOVE[claim]
            and chances[above].mean() >= _MEAN_CHANCE - _CAUTION / rows
            and right[above].mean() >= _MEAN_RIGHT
        ):
            return round(float(threshold), 2)
    return _NEVER


def _overlap(one: FieldValue, other: FieldValue) -> bool:
    """They share words of the document, or one is a short form of the other's name."""
    (start, end), *_ = one.mentions or ()
    shorter, longer = sorted((letters_and_digits(one.name), letters_and_digits(other.name)), key=len)
    return any(start < stop and begin < end for begin, stop in other.mentions or ()) or (
        not one.kind and shorter in longer
    )


def _is_right(values: Sequence[FieldValue], items: Sequence[str]) -> bool:
    return len(values) == len(items) and all(
        any(is_same_value(each.name, item) for each in values) for item in items
    )
