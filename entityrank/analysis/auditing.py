"""How much of a data set shallow cues solve, and what is wrong with it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from entityrank.analysis import report
from entityrank.analysis.bias import Band, place_bias
from entityrank.analysis.comparison import Scorers, named_scorers
from entityrank.analysis.evidence import KINDS
from entityrank.analysis.findings import CHECKS, TRAINING_CHECKS, Finding, examine
from entityrank.analysis.intervals import mean_interval
from entityrank.analysis.report import Interval, Report, Row, Section
from entityrank.analysis.result import Result
from entityrank.analysis.spreadsheet import write_csv
from entityrank.data.example import Example
from entityrank.data.hashing import text_hash
from entityrank.data.records import as_examples, stream_examples
from entityrank.errors import InputError
from entityrank.learners.baselines import BASELINES, Baseline
from entityrank.learners.scorer import answers_of

_DOUBTS_SHOWN = 10
_ORDERS = {
    "position": ("Position bias", "The answer's place among the candidates, by first mention."),
    "frequency": ("Frequency bias", "The answer's place by number of mentions; ties go by first mention."),
    "listed": ("List bias", "The answer's place in the list of candidates, as given."),
}


class Accuracy(NamedTuple):
    accuracy: float
    interval: Interval


class KindScores(NamedTuple):
    kind: str
    questions: int
    scorers: dict[str, Accuracy]


@dataclass(frozen=True, repr=False)
class Audit(Result):
    """`findings` has an entry for each of `examples`. `any_baseline` counts a question that one gets right."""

    passages: int
    chance: float
    scorers: dict[str, Accuracy]
    any_baseline: Accuracy
    bias: dict[str, tuple[Band, ...]]
    kinds: tuple[KindScores, ...]
    checks: dict[str, int]
    examples: Sequence[Example]
    findings: Sequence[Finding]

    @property
    def hard(self) -> list[Example]:
        """The questions that every scorer gets wrong, though the answer is a candidate and is not in doubt."""
        return [example for example, finding in self._pairs() if finding.hard]

    def to_record(self) -> dict[str, Any]:
        def records(scorers: Mapping[str, Accuracy]) -> list[dict[str, Any]]:
            return [{"name": name, **each._asdict()} for name, each in scorers.items()]

        return {
            "questions": len(self.examples),
            "passages": self.passages,
            "chance": self.chance,
            "scorers": records(self.scorers),
            "any_baseline": self.any_baseline._asdict(),
            "bias": {order: [band._asdict() for band in bands] for order, bands in self.bias.items()},
            "kinds_assigned_by": "automatic rules",
            "kinds": [{**each._asdict(), "scorers": records(each.scorers)} for each in self.kinds],
            "checks": self.checks,
            "likely_label_errors": [
                {"id": each.id, "reason": each.doubt} for each in self.findings if each.doubt
            ],
            "hard": len(self.hard),
        }

    def _rows(self) -> list[dict[str, Any]]:
        return self.to_record()["scorers"]

    def save_csv(self, path: str | Path) -> None:
        """Write a row for each question, for review in a spreadsheet."""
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
            f"{self.any_baseline.accuracy:.1%} right.",
            f"{len(self.hard):,} are hard: every scorer fails, though the answer is a candidate and not in doubt.",
        ]
        scores = [
            ("a random candidate", report.share(self.chance, bar=True)),
            *((name, report.share(*each, bar=True)) for name, each in self.scorers.items()),
            ("at least one baseline", report.share(*self.any_baseline, bar=True)),
        ]
        kinds: list[Row] = [
            (
                each.kind,
                report.count(each.questions),
                *(report.share(*score) for score in each.scorers.values()),
            )
            for each in self.kinds
        ]
        checks = [
            ((CHECKS | TRAINING_CHECKS)[name], report.count(number), report.share(number / total))
            for name, number in self.checks.items()
        ]
        doubts = [
            (e.id, e.question, " or ".join(e.answers), each.doubt) for e, each in self._pairs() if each.doubt
        ]
        sections = [
            Section(
                "Scores", "With 95% intervals from a bootstrap over passages.", ["Scorer", "Accuracy"], scores
            ),
            *(_bias_table(order, bands) for order, bands in self.bias.items()),
            Section(
                "Accuracy by kind of question",
                "The kinds are automatic: rules assign them from the words around the answer's mentions.",
                ["Kind", "Questions", *self.scorers],
                kinds,
            ),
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


def audit(questions: Any, *, models: Scorers = (), train: Any = None, jobs: int = 1) -> Audit:
    """Examine questions with the baselines and any `models`, which are given as to `compare`.

    `train` holds training questions to check for overlap. They are read once, and not held in memory.

    >>> question = {"passage": "Ada sang a long song. Bo slept.", "question": "___ sang a long song"}
    >>> [each.kind for each in audit([{**question, "answer": "Ada"}]).findings]
    ['exact match']
    """
    scorers = {name: Baseline(name) for name in BASELINES} | named_scorers(models)
    if taken := [name for name in BASELINES if not isinstance(scorers[name], Baseline)]:
        raise InputError(f"{taken[0]!r} is a baseline's name; give your model another")
    examples = as_examples(questions)
    if not [answers_of(example) for example in examples]:
        raise InputError("there are no questions to audit")
    findings = list(examine(examples, scorers, None if train is None else stream_examples(train), jobs))
    passages = np.array([text_hash(example.passage) for example in examples])
    right = {name: np.array([each.right[name] for each in findings]) for name in scorers}

    def accuracy(outcomes: np.ndarray, among: Any = ...) -> Accuracy:
        return Accuracy(
            float(outcomes[among].mean()), mean_interval(outcomes[among], passages[among].tolist())
        )

    of_kind = {kind: np.array([each.kind == kind for each in findings]) for kind in KINDS}
    checks = CHECKS if train is None else CHECKS | TRAINING_CHECKS
    return Audit(
        passages=len(set(passages)),
        chance=float(np.mean([each.chance for each in findings])),
        scorers={name: accuracy(right[name]) for name in scorers},
        any_baseline=accuracy(np.any([right[name] for name in BASELINES], axis=0)),
        bias={order: bands for order in _ORDERS if (bands := _bias(order, findings, passages))},
        kinds=tuple(
            KindScores(kind, int(among.sum()), {name: accuracy(right[name], among) for name in scorers})
            for kind, among in of_kind.items()
            if among.any()
        ),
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
    rows = [(b.place, report.share(b.share, b.interval, bar=True), report.share(b.chance)) for b in bands]
    return Section(*_ORDERS[order], ["Place", "Answers", "By chance"], rows)
