"""Score any scorer on questions with answers."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit

from entityrank._runtime.hashes import text_hash
from entityrank._runtime.progress import bar, log
from entityrank._runtime.workers import Workers, in_chunks
from entityrank.analysis.intervals import mean_interval
from entityrank.data.answers import exact_match, normalize_answer, word_f1
from entityrank.data.example import Example
from entityrank.data.fields import Columns
from entityrank.data.ranking import Ranking, are_phrases, is_open, right_rank
from entityrank.data.records import stream_examples
from entityrank.errors import InputError
from entityrank.features.diagnosis import Coverage
from entityrank.ranking.model import ModelScorer
from entityrank.ranking.reading import read_passages
from entityrank.ranking.scorer import CHUNK_QUESTIONS, Scorer, answers_of
from entityrank.report import elements
from entityrank.report.elements import Figure, Report, Section
from entityrank.report.result import Result

_CALIBRATION_BINS = 10
_RARELY = 0.05

_Ranked = tuple[Ranking, float | None, float]


class Outcome(NamedTuple):
    """How one question went. `rank` is the right answer's place, or None if it was not a candidate.

    Where the scorer abstains, "no answer" takes the first place. So a question is right if `rank` is 1.
    """

    id: str
    passage: str  # a hash
    rank: int | None
    f1: float
    confidence: float
    exact_match: bool | None = None  # SQuAD's, for a plain question without a list of candidates

    @classmethod
    def of(cls, example: Example, ranking: Ranking) -> "Outcome":
        """A ranking without candidates, or whose answer is empty, says that there is no answer."""
        if ranking.abstains:
            answered = cls.of(example, replace(ranking, abstains=False))
            return answered.withheld(example.unanswerable, ranking.no_answer_probability or 0.0)
        # SQuAD has a few questions with a blank, which a model of phrases answers as it does the rest.
        is_plain = is_open(example) or (example.candidates is None and are_phrases(ranking.candidates))
        answer = ranking.answer or ""
        if example.unanswerable:
            is_exact = not (normalize_answer(answer) if is_plain else answer)
            rank, f1 = (1, 1.0) if is_exact else (None, 0.0)
        else:
            answers = answers_of(example)
            rank = right_rank(example, ranking) if answer else None
            is_exact = bool(answer) and exact_match(answer, answers)
            overlap = max(word_f1(answer, each) for each in answers)
            f1 = 1.0 if rank == 1 and not is_plain else overlap  # an alias may share no word with the name
        confidence = next(iter(ranking.probabilities), 0.0)
        return cls(
            example.id, text_hash(example.passage), rank, f1, confidence, is_exact if is_plain else None
        )

    def withheld(self, unanswerable: bool, confidence: float) -> "Outcome":
        rank = 1 if unanswerable else self.rank and self.rank + 1
        is_exact = None if self.exact_match is None else unanswerable
        return self._replace(rank=rank, f1=float(unanswerable), confidence=confidence, exact_match=is_exact)


class _Judged(NamedTuple):
    """`outcome` is the question's if the scorer gives its best candidate, however likely `no_answer` is."""

    outcome: Outcome
    unanswerable: bool
    no_answer: float | None
    confidence: float
    abstains: bool

    def at(self, threshold: float | None) -> Outcome:
        """Without a threshold, the scorer's own choice stands."""
        if self.no_answer is None:
            return self.outcome
        if self.abstains if threshold is None else self.no_answer > threshold:
            return self.outcome.withheld(self.unanswerable, self.no_answer)
        return self.outcome._replace(confidence=self.confidence)


@dataclass(frozen=True, repr=False)
class Evaluation(Result):
    """What `evaluate` found. Scores are fractions of 1.

    Attributes
    ----------
    questions : int
    accuracy, mrr, f1, calibration_error : float
        `f1` is SQuAD's overlap of words.
    exact_match, exact_match_interval : float and tuple of float, or None
        SQuAD's official measure, if all are plain questions without a list of candidates.
    accuracy_interval : tuple of float
        The 95% interval, from a bootstrap over passages.
    seconds : float
        Spent reading and ranking, without start-up.
    outcomes : list
        Each question's `id`, `passage` (a hash), `rank`, `f1` and `confidence`.
    answer_in_candidates : float or None
        The share of the answerable questions whose answer is a candidate, which bounds their accuracy.
    answerable, unanswerable : dict or None
        If some questions are unanswerable, each part's `questions`, `accuracy` and `f1`.
    best_threshold : dict or None
        The `accuracy` and `f1` at the no-answer thresholds that are best on these very questions.
    warnings : tuple of str
        What in the set-up may explain a poor score.
    """

    questions: int
    accuracy: float
    accuracy_interval: tuple[float, float]
    mrr: float
    f1: float
    calibration_error: float
    seconds: float
    outcomes: Sequence[Outcome] = field(repr=False)
    answer_in_candidates: float | None = None
    answerable: dict[str, float] | None = None
    unanswerable: dict[str, float] | None = None
    best_threshold: dict[str, float] | None = None
    warnings: tuple[str, ...] = ()
    exact_match: float | None = None
    exact_match_interval: tuple[float, float] | None = None
    _coverage: Coverage = field(default_factory=Coverage)

    def to_record(self) -> dict[str, Any]:
        """What the command's `--json` prints."""
        return {name: value for name, value in vars(self).items() if name not in ("outcomes", "_coverage")}

    def _figures(self) -> dict[str, str]:
        low, high = self.accuracy_interval
        figures = {
            "Questions": f"{self.questions:,}",
            "Accuracy": f"{self.accuracy:.1%} (95% interval {low:.1%} to {high:.1%})",
            "MRR": f"{self.mrr:.3f}",
            "F1": f"{self.f1:.1%}",
        }
        if self.exact_match is not None:
            figures["SQuAD's exact match"] = str(elements.share(self.exact_match, self.exact_match_interval))
        if self.answerable:
            figures["Answerable"] = "{accuracy:.1%} of {questions:,}; F1 {f1:.1%}".format(**self.answerable)
        if self.unanswerable:
            figures["Unanswerable"] = "{accuracy:.1%} of {questions:,}".format(**self.unanswerable)
        if self.best_threshold:
            best = "{accuracy:.1%} at {accuracy_threshold:.2f}; F1 {f1:.1%} at {f1_threshold:.2f}"
            figures["Best threshold"] = best.format(**self.best_threshold)
        if self.answer_in_candidates is not None:
            figures["Answer in candidates"] = str(elements.share(self.answer_in_candidates))
        return figures | {
            "Calibration error": f"{self.calibration_error:.3f}",
            "Seconds": f"{self.seconds:.2f}",
        }

    def _report(self) -> Report:
        rows = [(name, Figure(text)) for name, text in self._figures().items()]
        summary = [f"{warning}." for warning in self.warnings]
        return Report("Evaluation", summary, [Section("Scores", "", ["Measure", "Value"], rows)])


def evaluate(
    scorer: Scorer,
    examples: Any,
    *,
    jobs: int = 1,
    columns: Columns = None,
    no_answer_threshold: float | None = None,
) -> Evaluation:
    """Score a model or baseline, and warn of a set-up that explains a poor score.

    Every question counts: one whose answer is not a candidate is wrong. If hardly any is, the set-up is refused.

    Parameters
    ----------
    scorer : Scorer
        As from `load_scorer`.
    examples : Examples, dicts or a data frame
        Each has answers, or is unanswerable.
    jobs : int
        Cores to use; -1 for all.
    columns : dict, optional
        Your names for the fields, as for `read_examples`.
    no_answer_threshold : float, optional
        If some questions are unanswerable, as in SQuAD 2.0, a model with a no-answer score abstains wherever no
        answer is likelier than this. By default the model abstains exactly where its `predict` does.

    Returns
    -------
    Evaluation
    """
    result = quiet_evaluation(scorer, stream_examples(examples, columns), jobs, no_answer_threshold)
    result._coverage.check()
    for warning in result.warnings:
        log.warning("%s", warning)
    return result


def quiet_evaluation(
    scorer: Scorer, examples: Iterable[Example], jobs: int = 1, threshold: float | None = None
) -> Evaluation:
    """`evaluate`, for a caller that warns and refuses by itself."""
    if threshold is not None and not 0 <= threshold <= 1:
        raise InputError(f"the no-answer threshold must be a probability, from 0 to 1, not {threshold}")
    judged: list[_Judged] = []
    coverage = Coverage()
    if (first := next(examples := iter(examples), None)) is None:
        raise InputError("there are no questions to score")
    examples = chain([first], examples)
    with Workers(scorer, jobs) as workers, bar("Evaluating") as advance:
        list(workers.map(_warm_up, [first] * workers.jobs))
        start = time.perf_counter()
        reads_passages = False
        if _has_only_the_score_of_ask(scorer):
            examples = list(examples)
            reads_passages = any(example.unanswerable for example in examples)
        for chunk, counts in workers.map(
            partial(_judge, reads_passages), in_chunks(examples, CHUNK_QUESTIONS)
        ):
            judged += chunk
            coverage.update(counts)
            advance(len(chunk))
        seconds = time.perf_counter() - start
    return _summed_up(judged, threshold, coverage, seconds)


def _summed_up(
    judged: Sequence[_Judged], threshold: float | None, coverage: Coverage, seconds: float
) -> Evaluation:
    outcomes = [each.at(threshold) for each in judged]
    _, passages, ranks, overlaps, confidences, exact = zip(*outcomes, strict=True)
    right, f1 = np.array([rank == 1 for rank in ranks]), np.array(overlaps)
    unanswerable = np.array([each.unanswerable for each in judged])
    warnings, can_abstain = coverage.warnings(), judged[0].no_answer is not None
    if (
        unanswerable.any()
        and not any(each.abstains for each in judged)
        and right[unanswerable].mean() < _RARELY
    ):
        remedy = "give --no-answer-threshold 0.5, or " if can_abstain and threshold is None else ""
        warnings.append(
            f"{unanswerable.sum():,} questions are unanswerable, but the model abstains on hardly any; "
            f"{remedy}teach it from such questions with `calibrate`"
        )

    def part(chosen: np.ndarray) -> dict[str, float] | None:
        if not (chosen.any() and unanswerable.any()):
            return None
        return {
            "questions": int(chosen.sum()),
            "accuracy": float(right[chosen].mean()),
            "f1": float(f1[chosen].mean()),
        }

    return Evaluation(
        questions=len(outcomes),
        accuracy=float(right.mean()),
        accuracy_interval=mean_interval(right, passages),
        mrr=float(np.mean([1 / rank if rank else 0 for rank in ranks])),
        f1=float(f1.mean()),
        calibration_error=calibration_error(np.array(confidences), right),
        seconds=seconds,
        outcomes=outcomes,
        answer_in_candidates=coverage.answer_in_candidates,
        answerable=part(~unanswerable),
        unanswerable=part(unanswerable),
        best_threshold=_best_thresholds(judged) if can_abstain and unanswerable.any() else None,
        warnings=tuple(warnings),
        _coverage=coverage,
        exact_match=None if None in exact else float(np.mean(exact)),
        exact_match_interval=None if None in exact else mean_interval(exact, passages),
    )


def _best_thresholds(judged: Sequence[_Judged]) -> dict[str, float]:
    """Start by abstaining on every question, and answer them one by one, the most answerable first."""
    judged = sorted(judged, key=lambda each: each.no_answer or 0.0)
    thresholds = np.array([0.0, *(each.no_answer for each in judged)])
    unanswerable = np.array([each.unanswerable for each in judged])
    scores = {
        "accuracy": [each.outcome.rank == 1 for each in judged],
        "f1": [each.outcome.f1 for each in judged],
    }
    best = {}
    for name, answered in scores.items():
        totals = np.cumsum([unanswerable.sum(), *(np.array(answered, float) - unanswerable)])
        totals[:-1][thresholds[:-1] == thresholds[1:]] = -1  # no threshold parts equal probabilities
        best[name] = float(totals.max() / len(judged))
        best[f"{name}_threshold"] = float(thresholds[totals.argmax()])
    return best


def calibration_error(confidences: np.ndarray, right: np.ndarray) -> float:
    """The expected gap between confidence and accuracy, over bins of equal width."""
    bins = np.minimum((confidences * _CALIBRATION_BINS).astype(int), _CALIBRATION_BINS - 1)
    return float(np.abs(np.bincount(bins, confidences - right)).sum() / len(right))


def _warm_up(scorer: Scorer, example: Example) -> None:
    scorer.warm_up(example)


def _judge(reads_passages: bool, scorer: Scorer, examples: list[Example]) -> tuple[list[_Judged], Coverage]:
    ranked = _rank_with_answerability(scorer, examples) if reads_passages else _rank(scorer, examples)
    judged = [
        _Judged(
            Outcome.of(e, replace(ranking, abstains=False)),
            e.unanswerable,
            no_answer,
            right,
            ranking.abstains,
        )
        for e, (ranking, no_answer, right) in zip(examples, ranked, strict=True)
    ]
    return judged, Coverage.of(examples, (ranking.candidates for ranking, *_ in ranked))


def _has_only_the_score_of_ask(scorer: Scorer) -> bool:
    return (
        isinstance(scorer, ModelScorer) and bool(scorer.model_.no_answer) and not scorer.model_.none_of_these
    )


def _rank(scorer: Scorer, examples: list[Example]) -> list[_Ranked]:
    return [
        (
            each,
            each.no_answer_probability,
            (1 - (each.no_answer_probability or 0)) * max(each.probabilities, default=0),
        )
        for each in scorer.rank_batch(examples)
    ]


def _rank_with_answerability(scorer: Scorer, examples: list[Example]) -> list[_Ranked]:
    """Each ranking, with the probabilities that its best candidate should be withheld, and that it is right.

    A score that also judges the winner withholds a likely wrong one. Any other goes by whether the text says.
    """
    judges_winner = scorer.model_.no_answer.right is not None  # type: ignore[attr-defined]
    ranked: list[_Ranked] = []
    for each in read_passages(scorer, examples):
        stated = float(expit(each.log_odds))
        right = stated * next(iter(each.ranking.probabilities), 0.0)
        ranked.append((each.ranking, 1 - (right if judges_winner else stated), right))
    return ranked
