"""How much of a data set shallow features solve, and what is wrong with it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from entityrank._runtime.hashes import text_hash
from entityrank._runtime.progress import log
from entityrank.analysis.artifacts import Band, partial_input_outcomes, place_bias
from entityrank.analysis.comparison import Scorers, named_scorers, prediction_warnings
from entityrank.analysis.findings import CHECKS, TRAINING_CHECKS, Finding, examine
from entityrank.analysis.slices import (
    Accuracy,
    KindScores,
    Slice,
    kind_table,
    members_by,
    scorer_records,
    slice_table,
)
from entityrank.candidates.annotation import annotate
from entityrank.data.example import Example
from entityrank.data.fields import Columns
from entityrank.data.records import as_examples, stream_examples
from entityrank.errors import InputError
from entityrank.features.diagnosis import Coverage
from entityrank.ranking.baselines import SHALLOW_BASELINES, Baseline
from entityrank.ranking.scorer import answers_of
from entityrank.report import elements
from entityrank.report.elements import Report, Section
from entityrank.report.result import Result
from entityrank.report.workbook import write_csv

_DOUBTS_SHOWN = 10
_ORDERS = {
    "position": ("Position bias", "The answer's place among the candidates, by first mention."),
    "frequency": ("Frequency bias", "The answer's place by number of mentions; ties go by first mention."),
    "listed": ("List bias", "The answer's place in the list of candidates, as given."),
    "length": ("Length bias", "The answer's place among the options, longest first."),
}


@dataclass(frozen=True, repr=False)
class Audit(Result):
    """`findings` has an entry for each of `examples`. `any_baseline` counts a question that one gets right.

    `partial_input` has the question-only and passage-only baselines. They learn from the audited questions,
    so they play no part in `any_baseline` or `hard`.
    """

    passages: int
    chance: float
    scorers: dict[str, Accuracy]
    partial_input: dict[str, Accuracy]
    any_baseline: Accuracy
    bias: dict[str, tuple[Band, ...]]
    kinds: tuple[KindScores, ...]
    by: str | None
    slices: tuple[Slice, ...]
    checks: dict[str, int]
    warnings: tuple[str, ...]
    examples: Sequence[Example]
    findings: Sequence[Finding]

    @property
    def hard(self) -> list[Example]:
        """The questions that every scorer gets wrong, though the answer is a candidate and is not in doubt."""
        return [example for example, finding in self._pairs() if finding.hard]

    def to_record(self) -> dict[str, Any]:
        total = len(self.examples)
        return {
            "questions": total,
            "passages": self.passages,
            "chance": self.chance,
            "scorers": scorer_records(self.scorers, total),
            "partial_input": scorer_records(self.partial_input, total),
            "any_baseline": self.any_baseline.to_record(total),
            "bias": {order: [band._asdict() for band in bands] for order, bands in self.bias.items()},
            "kinds_assigned_by": "automatic rules",
            "kinds": [each.to_record() for each in self.kinds],
            "by": self.by,
            "slices": [each.to_record() for each in self.slices],
            "checks": self.checks,
            "likely_label_errors": [
                {"id": each.id, "reason": each.doubt} for each in self.findings if each.doubt
            ],
            "hard": len(self.hard),
            "warnings": self.warnings,
        }

    def _rows(self) -> Iterator[dict[str, Any]]:
        """Every share that the report prints, a row each."""

        def row(
            table: str, part: str, name: str, of: int, share: float, interval: Any = None
        ) -> dict[str, Any]:
            counts = {"questions": of, "count": round(share * of)}
            return {
                "table": table,
                "part": part,
                "name": name,
                **counts,
                "share": share,
                "interval": interval,
            }

        total = len(self.examples)
        yield row("scores", "all", "chance", total, self.chance)
        for table, parts in (("scores", [self._scores]), ("slices", self.slices), ("kinds", self.kinds)):
            for part, questions, scorers in parts:
                yield from (row(table, part, name, questions, *each) for name, each in scorers.items())
        for order, bands in self.bias.items():
            for band in bands:
                yield row(f"{order} bias", band.place, "answers", band.questions, band.share, band.interval)
                yield row(f"{order} bias", band.place, "chance", band.questions, band.chance)
        yield from (row("checks", "all", name, total, number / total) for name, number in self.checks.items())

    @property
    def _scores(self) -> Slice:
        scorers = {**self.partial_input, **self.scorers, "at least one baseline": self.any_baseline}
        return Slice("all", len(self.examples), scorers)

    def save_csv(self, path: str | Path) -> None:
        """Write a row for each question, for review in a spreadsheet.

        Parameters
        ----------
        path : str or Path
        """
        rows = [
            {
                "id": each.id,
                "question": example.question,
                "answers": "|".join(example.answers),
                "automatic_kind": each.kind,
                "checks": "|".join(each.checks),
                "doubt": each.doubt,
                "hard": int(each.hard),
                **{f"right:{name}": int(right) for name, right in each.right.items()},
            }
            for example, each in self._pairs()
        ]
        write_csv(path, rows)

    def _pairs(self) -> Iterable[tuple[Example, Finding]]:
        return zip(self.examples, self.findings, strict=True)

    def _report(self) -> Report:
        total = len(self.examples)
        summary = [
            f"{total:,} questions on {self.passages:,} passages. At least one baseline gets "
            f"{elements.share(self.any_baseline.accuracy, of=total)} right.",
            f"{len(self.hard):,} are hard: every scorer fails, though the answer is a candidate and not in doubt.",
        ]
        scores = [
            ("a random candidate", elements.share(self.chance, of=total, bar=True)),
            *(
                (name, elements.share(*each, of=total, bar=True))
                for name, each in self._scores.scorers.items()
            ),
        ]
        checks = [
            ((CHECKS | TRAINING_CHECKS)[name], elements.count(number), elements.share(number / total))
            for name, number in self.checks.items()
        ]
        doubts = [
            (e.id, e.question, " or ".join(e.answers), each.doubt) for e, each in self._pairs() if each.doubt
        ]
        sections = [
            Section("Scores", elements.BRACKETS, ["Scorer", "Accuracy"], scores),
            slice_table(f"Accuracy by {self.by}", "", self.by or "", self.slices),
            *(_bias_table(order, bands) for order, bands in self.bias.items()),
            kind_table(self.kinds),
            Section("Checks", "", ["Check", "Questions", "Share"], checks),
            Section(
                "Likely label errors",
                f"Flagged automatically, for a person to judge: {len(doubts):,}"
                + (
                    f", of which these are the first {_DOUBTS_SHOWN}." if len(doubts) > _DOUBTS_SHOWN else "."
                ),
                ["Id", "Question", "Label", "Reason"],
                doubts[:_DOUBTS_SHOWN],
            ),
        ]
        return Report("Audit", summary, sections)


def audit(
    questions: Any,
    *,
    models: Scorers = (),
    train: Any = None,
    by: str | None = None,
    jobs: int = 1,
    columns: Columns = None,
) -> Audit:
    """Measure how much of a data set the baselines solve, and look for bias, repeats and wrong labels.

    Parameters
    ----------
    questions : iterable of Example or mappings, or a data frame
    models : mapping or sequence
        Models or predictions to score beside the baselines, given as to `compare`.
    train : iterable of Example or mappings, optional
        Training questions to check for overlap. They are read once, and not held in memory.
    by : str, optional
        A field of the questions. Accuracy is also given for each of its values.
    jobs : int
        Cores to use; -1 for all.
    columns : dict, optional
        Your names for the fields, as for `read_examples`.

    Returns
    -------
    Audit
        With a `Finding` for each question in `findings`, and the questions that no scorer solves in `hard`.

    Examples
    --------
    >>> question = {"passage": "Ada sang a long song. Bo slept.", "question": "___ sang a long song"}
    >>> [each.kind for each in audit([{**question, "answer": "Ada"}]).findings]
    ['exact match']
    """
    scorers = {name: Baseline(name) for name in SHALLOW_BASELINES} | named_scorers(models)
    if taken := [name for name in SHALLOW_BASELINES if not isinstance(scorers[name], Baseline)]:
        raise InputError(f"{taken[0]!r} is a baseline's name; give your model another")
    examples = as_examples(questions, columns=columns)
    if not [answers_of(example) for example in examples]:
        raise InputError("there are no questions to audit")
    members = members_by(by, examples)
    warnings = [f"{n}: {w}" for n, found in prediction_warnings(scorers, examples).items() for w in found]
    findings = list(
        examine(examples, scorers, None if train is None else stream_examples(train, columns), jobs)
    )
    passages = np.array([text_hash(example.passage) for example in examples])
    right = {name: np.array([each.right[name] for each in findings]) for name in scorers}
    if not (partial := partial_input_outcomes(examples)):
        warnings.append("There is too little to learn question-only and passage-only baselines from")
    coverage = Coverage.of(examples, (passage.candidates for passage, _ in annotate(examples)))
    warnings += [f"The baselines: {warning}" for warning in coverage.warnings()]
    for warning in warnings:
        log.warning("%s", warning)

    checks = CHECKS if train is None else CHECKS | TRAINING_CHECKS
    return Audit(
        passages=len(set(passages)),
        chance=float(np.mean([each.chance for each in findings])),
        scorers={name: Accuracy.of(each, passages) for name, each in right.items()},
        partial_input={name: Accuracy.of(each, passages) for name, each in partial.items()},
        any_baseline=Accuracy.of(np.any([right[name] for name in SHALLOW_BASELINES], axis=0), passages),
        bias={order: bands for order in _ORDERS if (bands := _bias(order, findings, passages))},
        kinds=KindScores.of([each.kind for each in findings], right, passages),
        by=by,
        slices=tuple(Slice.of(*each, partial | right, passages) for each in members.items()),
        warnings=tuple(warnings),
        checks={name: sum(name in each.checks for each in findings) for name in checks},
        examples=examples,
        findings=findings,
    )


def _bias(order: str, findings: Sequence[Finding], passages: np.ndarray) -> tuple[Band, ...]:
    placed = [
        (*each.places[order], p) for each, p in zip(findings, passages, strict=True) if order in each.places
    ]
    return place_bias(*zip(*placed, strict=True)) if placed else ()


def _bias_table(order: str, bands: Sequence[Band]) -> Section:
    rows = [
        (
            b.place,
            elements.share(b.share, b.interval, of=b.questions, bar=True),
            elements.share(b.chance, of=b.questions),
        )
        for b in bands
    ]
    return Section(*_ORDERS[order], ["Place", "Answers", "By chance"], rows)
