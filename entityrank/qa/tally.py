"""How many of a batch's answers are right, wrong and refused, and how a threshold would change that."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from entityrank.analysis.intervals import mean_interval
from entityrank.report import elements
from entityrank.report.elements import Section

VERDICTS = ("right", "wrong", "refused")
_THRESHOLDS = (0, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 0.9)
_PARTS = {"": "All", "answerable": "With an answer", "unanswerable": "With none"}


class Marked(NamedTuple):
    """A question's best guess. Its `probability` is NaN if there is none; intervals resample `cluster`s."""

    probability: float
    is_right: bool
    is_answerable: bool
    cluster: str

    def verdict(self, threshold: float) -> str:
        return ("right" if self.is_right else "wrong") if self.probability >= threshold else "refused"


def tally(marked: Sequence[Marked], threshold: float) -> dict[str, Any]:
    def shares(part: Sequence[Marked]) -> dict[str, Any]:
        figures: dict[str, Any] = {"scored": len(part)}
        for verdict in VERDICTS:
            figures |= _share(verdict, [each.verdict(threshold) == verdict for each in part], part)
        return figures

    def at(least: float) -> dict[str, Any]:
        given = [each for each in marked if each.probability >= least]
        return {
            "min_probability": least,
            "answered": len(given),
            **_share("coverage", [each.probability >= least for each in marked], marked),
            **_share("precision", [each.is_right for each in given], given),
        }

    return {
        **shares(marked),
        "answerable": shares([each for each in marked if each.is_answerable]),
        "unanswerable": shares([each for each in marked if not each.is_answerable]),
        "thresholds": [at(least) for least in sorted({*_THRESHOLDS, threshold})],
    }


def tally_sections(figures: dict[str, Any], threshold: float) -> list[Section]:
    def cell(part: dict[str, Any], name: str, of: int) -> elements.Figure | str:
        return elements.share(part[name], part[f"{name}_interval"], of=of) if of else ""

    parts = {title: figures.get(name, figures) for name, title in _PARTS.items()}
    shown = parts if all(part["scored"] for part in parts.values()) else {"All": figures}
    return [
        Section(
            "Against the expected answers",
            "An answer is right if it holds an expected one and at most four more words, which leave its meaning "
            "alone. Beside each share are its count and its 95% interval, from a bootstrap over files.",
            ["Questions", "Count", *map(str.capitalize, VERDICTS)],
            [
                [
                    title,
                    elements.count(part["scored"]),
                    *(cell(part, each, part["scored"]) for each in VERDICTS),
                ]
                for title, part in shown.items()
            ],
        ),
        Section(
            "Precision against coverage",
            "Coverage is the share of questions answered, and precision the share of those answers that are right.",
            ["--min-probability", "Coverage", "Precision"],
            [
                [
                    f"{each['min_probability']:g}" + " (used)" * (each["min_probability"] == threshold),
                    cell(each, "coverage", figures["scored"]),
                    cell(each, "precision", each["answered"]),
                ]
                for each in figures["thresholds"]
            ],
        ),
    ]


def _share(name: str, outcomes: Sequence[bool], marked: Sequence[Marked]) -> dict[str, Any]:
    if not marked:
        return {name: None, f"{name}_interval": None}
    interval = mean_interval(outcomes, [each.cluster for each in marked])
    return {name: float(np.mean(outcomes)), f"{name}_interval": interval}
