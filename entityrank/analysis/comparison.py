"""Several scorers on the same questions, with a paired test against the first."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from entityrank._runtime.progress import log
from entityrank.analysis.evaluation import quiet_evaluation
from entityrank.analysis.findings import kinds_of
from entityrank.analysis.intervals import Difference, holm, paired_difference
from entityrank.analysis.predictions import Predictions, is_predictions
from entityrank.analysis.slices import KindScores, Slice, kind_table, members_by, slice_table
from entityrank.data.example import Example
from entityrank.data.fields import Columns
from entityrank.data.records import as_examples
from entityrank.errors import InputError
from entityrank.ranking.load import load_scorer
from entityrank.ranking.scorer import Scorer
from entityrank.report import elements
from entityrank.report.elements import Figure, Interval, Report, Section
from entityrank.report.result import Result

Scorers = Mapping[str, Scorer | str | Path | Mapping[Any, Any]] | Sequence[str | Path]


class Standing(NamedTuple):
    """One scorer's figures. `difference` is its accuracy less the first scorer's.

    `right_where_wrong` counts, for each other scorer, the questions that this one gets right and that one wrong.
    Predictions have no speed or `answer_in_candidates`, and no `mrr` unless they are rankings.
    """

    name: str
    accuracy: float
    accuracy_interval: Interval
    mrr: float | None
    f1: float
    seconds: float | None
    questions_per_second: float | None
    difference: float
    difference_interval: Interval
    p_value: float
    right_where_wrong: dict[str, int]
    uncorrected_p_value: float
    answer_in_candidates: float | None
    warnings: tuple[str, ...]


@dataclass(frozen=True, repr=False)
class Comparison(Result):
    """`any_right` is the share of the questions that at least one scorer gets right. Only cloze has `kinds`."""

    questions: int
    any_right: float
    models: tuple[Standing, ...]
    by: str | None
    slices: tuple[Slice, ...]
    kinds: tuple[KindScores, ...]

    def to_record(self) -> dict[str, Any]:
        models, slices = [each._asdict() for each in self.models], [each.to_record() for each in self.slices]
        return {
            **vars(self),
            "models": models,
            "slices": slices,
            "kinds": [k.to_record() for k in self.kinds],
        }

    def _rows(self) -> Iterator[dict[str, Any]]:
        whole = {"slice": "all"} if self.slices else {}
        for each in self.models:
            yield {**whole, "name": each.name, "questions": self.questions, **each._asdict()}
        for value, questions, scorers in self.slices:
            for name, (accuracy, interval) in scorers.items():
                figures = {"questions": questions, "accuracy": accuracy, "accuracy_interval": interval}
                yield {"slice": value, "name": name, **figures}

    def _report(self) -> Report:
        first, *others = self.models
        scores = [
            (
                each.name,
                elements.share(each.accuracy, each.accuracy_interval, of=self.questions, bar=True),
                "" if each.mrr is None else Figure(f"{each.mrr:.3f}"),
                elements.share(each.f1),
                "" if each.answer_in_candidates is None else elements.share(each.answer_in_candidates),
                _speed(each.questions_per_second),
            )
            for each in self.models
        ]
        axis = elements.axis_for([end for each in others for end in each.difference_interval])
        tests = [
            (
                each.name,
                elements.points(each.difference, each.difference_interval, axis),
                elements.p_value(each.p_value),
            )
            for each in others
        ]
        names = [each.name for each in self.models]
        wins = [
            (each.name, *("" if n == each.name else elements.count(each.right_where_wrong[n]) for n in names))
            for each in self.models
            if others
        ]
        correction = f" p has Holm's correction for {len(others)} tests." if len(others) > 1 else ""
        sections = [
            Section(
                "Scores",
                elements.BRACKETS,
                ["Model", "Accuracy", "MRR", "F1", "Answer in candidates", "Questions a second"],
                scores,
            ),
            Section(
                f"Against {first.name}",
                f"Points of accuracy, paired.{correction}",
                ["Model", "Difference", "p"],
                tests,
            ),
            slice_table(f"Accuracy by {self.by}", "", self.by or "", self.slices),
            kind_table(self.kinds),
            Section(
                "Disagreements",
                "Questions that the row gets right and the column wrong.",
                ["Right", *names],
                wins,
            ),
        ]
        any_right = elements.share(self.any_right, of=self.questions)
        summary = f"{self.questions:,} questions, of which at least one model gets {any_right} right."
        return Report("Comparison", [summary], sections)


def compare(
    models: Scorers, questions: Any, *, by: str | None = None, jobs: int = 1, columns: Columns = None
) -> Comparison:
    """Score several models on the same questions, and test each against the first.

    Parameters
    ----------
    models : mapping or sequence
        Model files, files of predictions, and names of shipped models and baselines. A mapping names each,
        and also takes scorers, and dicts from a question's id to its answer.
    questions : iterable of Example or mappings, or a data frame
    by : str, optional
        A field of the questions. Accuracy is also given for each of its values.
    jobs : int
        Cores to use; -1 for all.
    columns : dict, optional
        Your names for the fields, as for `read_examples`.

    Returns
    -------
    Comparison
        With a `Standing` for each of `models`.

    Examples
    --------
    >>> question = {"id": "q1", "passage": "Ada sang. Bo met Bo.", "question": "___ sang", "answer": "Ada"}
    >>> [each.accuracy for each in compare({"a": "frequency", "b": {"q1": "Ada"}}, [question]).models]
    [0.0, 1.0]
    """
    scorers, examples = named_scorers(models), as_examples(questions, columns=columns)
    if not scorers:
        raise InputError("give at least one model to compare")
    if not examples:
        raise InputError("there are no questions to score")
    members, warnings = members_by(by, examples), prediction_warnings(scorers, examples)
    evaluations = {name: quiet_evaluation(scorer, examples, jobs) for name, scorer in scorers.items()}
    if tried := [each._coverage for name, each in evaluations.items() if name not in warnings]:
        max(tried, key=lambda coverage: coverage["found"]).check()  # one unsuitable model is a finding
    right = {name: np.array([o.rank == 1 for o in each.outcomes]) for name, each in evaluations.items()}
    first = next(iter(scorers))
    passages = [outcome.passage for outcome in evaluations[first].outcomes]
    differences = [paired_difference(each, right[first], passages) for each in right.values()]
    corrected = [1.0, *holm([each.p_value for each in differences[1:]])]

    def standing(name: str, difference: Difference, p_value: float) -> Standing:
        scorer, found = scorers[name], evaluations[name]
        is_saved = isinstance(scorer, Predictions)
        return Standing(
            name=name,
            accuracy=found.accuracy,
            accuracy_interval=found.accuracy_interval,
            mrr=None if isinstance(scorer, Predictions) and not scorer.are_ranked else found.mrr,
            f1=found.f1,
            seconds=None if is_saved else found.seconds,
            questions_per_second=None if is_saved else found.questions / found.seconds,
            difference=difference.mean,
            difference_interval=difference.interval,
            p_value=p_value,
            right_where_wrong={n: int((right[name] & ~right[n]).sum()) for n in scorers if n != name},
            uncorrected_p_value=difference.p_value,
            answer_in_candidates=None if is_saved else found.answer_in_candidates,
            warnings=warnings[name] if is_saved else found.warnings,
        )

    standings = tuple(map(standing, scorers, differences, corrected))
    for warning in dict.fromkeys(warning for each in standings for warning in each.warnings):
        log.warning("%s: %s", ", ".join(each.name for each in standings if warning in each.warnings), warning)
    is_cloze = all(example.has_blank for example in examples)
    return Comparison(
        questions=len(examples),
        any_right=float(np.any(list(right.values()), axis=0).mean()),
        models=standings,
        by=by,
        slices=tuple(Slice.of(*each, right, np.array(passages)) for each in members.items()),
        kinds=KindScores.of(kinds_of(examples) if is_cloze else [], right, np.array(passages)),
    )


def named_scorers(models: Scorers, **loading: Any) -> dict[str, Scorer]:
    """`loading` goes to `load_scorer`."""
    if isinstance(models, Mapping):
        return {str(name): _as_scorer(model, loading) for name, model in models.items()}
    listed = [models] if isinstance(models, str | Path | Scorer) else list(models)
    if any(isinstance(model, Scorer | Mapping) for model in listed):
        raise InputError('a scorer needs a name; pass a dict, as in {"mine": ranker}')
    names = list(map(str, listed))
    if repeated := [name for name in names if names.count(name) > 1]:
        raise InputError(f"the model {repeated[0]} is given twice; name each once")
    return {name: _as_scorer(name, loading) for name in names}


def prediction_warnings(
    scorers: Mapping[str, Scorer], examples: Sequence[Example]
) -> dict[str, tuple[str, ...]]:
    return {n: tuple(s.warnings(n, examples)) for n, s in scorers.items() if isinstance(s, Predictions)}


def _as_scorer(model: Any, loading: Mapping[str, Any]) -> Scorer:
    if isinstance(model, Scorer):
        return model
    if isinstance(model, Mapping):
        return Predictions.of(model)
    path = Path(model).expanduser()
    return Predictions.read(path) if is_predictions(path) else load_scorer(model, **loading)


def _speed(per_second: float | None) -> str | Figure:
    return "" if per_second is None else Figure(f"{per_second:,.{0 if per_second >= 10 else 2}f}")
