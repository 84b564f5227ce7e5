"""Several scorers on the same questions, with a paired test against the first."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from entityrank.analysis import report
from entityrank.analysis.evaluation import evaluate
from entityrank.analysis.intervals import paired_difference
from entityrank.analysis.report import Figure, Interval, Report, Section
from entityrank.analysis.result import Result
from entityrank.data.records import as_examples
from entityrank.errors import InputError
from entityrank.learners.loading import load_scorer
from entityrank.learners.scorer import Scorer

Scorers = Mapping[str, Scorer] | Sequence[str | Path]


class Standing(NamedTuple):
    """One scorer's figures. `difference` is its accuracy less the first scorer's.

    `right_where_wrong` counts, for each other scorer, the questions that this one gets right and that one wrong.
    """

    name: str
    accuracy: float
    accuracy_interval: Interval
    mrr: float
    f1: float
    seconds: float
    questions_per_second: float
    difference: float
    difference_interval: Interval
    p_value: float
    right_where_wrong: dict[str, int]


@dataclass(frozen=True, repr=False)
class Comparison(Result):
    """`any_right` is the share of the questions that at least one scorer gets right."""

    questions: int
    any_right: float
    models: tuple[Standing, ...]

    def to_record(self) -> dict[str, Any]:
        return {**vars(self), "models": [each._asdict() for each in self.models]}

    def _rows(self) -> list[dict[str, Any]]:
        return self.to_record()["models"]

    def _report(self) -> Report:
        first, *others = self.models
        scores = [
            (
                each.name,
                report.share(each.accuracy, each.accuracy_interval, bar=True),
                Figure(f"{each.mrr:.3f}"),
                report.share(each.f1),
                Figure(f"{each.questions_per_second:,.{0 if each.questions_per_second >= 10 else 2}f}"),
            )
            for each in self.models
        ]
        axis = report.axis_for([end for each in others for end in each.difference_interval])
        tests = [
            (
                each.name,
                report.points(each.difference, each.difference_interval, axis),
                report.p_value(each.p_value),
            )
            for each in others
        ]
        names = [each.name for each in self.models]
        wins = [
            (each.name, *("" if n == each.name else report.count(each.right_where_wrong[n]) for n in names))
            for each in self.models
            if others
        ]
        sections = [
            Section(
                "Scores",
                "With 95% intervals from a bootstrap over passages. Speed depends on what the parse cache holds.",
                ["Model", "Accuracy", "MRR", "F1", "Questions a second"],
                scores,
            ),
            Section(
                f"Against {first.name}", "Points of accuracy, paired.", ["Model", "Difference", "p"], tests
            ),
            Section(
                "Disagreements",
                "Questions that the row gets right and the column wrong.",
                ["Right", *names],
                wins,
            ),
        ]
        summary = (
            f"{self.questions:,} questions, of which at least one model gets {self.any_right:.1%} right."
        )
        return Report("Comparison", [summary], sections)


def compare(models: Scorers, questions: Any, *, jobs: int = 1) -> Comparison:
    """`models` maps names to scorers, or lists model files and the names of shipped models and baselines.

    >>> question = {"passage": "Ada sang. Bo met Bo.", "question": "___ sang", "answer": "Ada"}
    >>> [each.accuracy for each in compare(["frequency", "word-distance"], [question]).models]
    [0.0, 1.0]
    """
    scorers, examples = named_scorers(models), as_examples(questions)
    if not scorers:
        raise InputError("give at least one model to compare")
    evaluations = {name: evaluate(scorer, examples, jobs=jobs) for name, scorer in scorers.items()}
    right = {name: np.array([o.rank == 1 for o in each.outcomes]) for name, each in evaluations.items()}
    first = next(iter(scorers))
    passages = [outcome.passage for outcome in evaluations[first].outcomes]
    standings = (
        Standing(
            name,
            each.accuracy,
            each.accuracy_interval,
            each.mrr,
            each.f1,
            each.seconds,
            each.questions / each.seconds,
            *paired_difference(right[name], right[first], passages),
            {other: int((right[name] & ~right[other]).sum()) for other in scorers if other != name},
        )
        for name, each in evaluations.items()
    )
    return Comparison(len(examples), float(np.any(list(right.values()), axis=0).mean()), tuple(standings))


def named_scorers(models: Scorers, **loading: Any) -> dict[str, Scorer]:
    """`loading` goes to `load_scorer`."""
    if isinstance(models, Mapping):
        return {str(n): m if isinstance(m, Scorer) else load_scorer(m, **loading) for n, m in models.items()}
    listed = [models] if isinstance(models, str | Path | Scorer) else list(models)
    if any(isinstance(model, Scorer) for model in listed):
        raise InputError('a scorer needs a name; pass a dict, as in {"mine": ranker}')
    names = list(map(str, listed))
    if repeated := [name for name in names if names.count(name) > 1]:
        raise InputError(f"the model {repeated[0]} is given twice; name each once")
    return {name: load_scorer(name, **loading) for name in names}
