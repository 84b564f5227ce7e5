"""Give a model its no-answer score."""

from collections.abc import Iterable
from copy import copy
from dataclasses import replace
from typing import Any

from entityrank.data.columns import Columns
from entityrank.data.records import as_examples
from entityrank.errors import InputError
from entityrank.learners.answerability import NoAnswer
from entityrank.learners.ranker import EntityRanker
from entityrank.learners.scorer import Scorer
from entityrank.qa.unanswerable import OWN, Pairing, read_pairings

FEWEST_QUESTIONS = 20


def calibrate(ranker: Scorer, questions: Any, *, seed: int = 0, columns: Columns = None) -> EntityRanker:
    """A copy of the ranker with a no-answer score, learnt from answered questions that it was not trained on."""
    if not isinstance(ranker, EntityRanker):
        raise InputError("only a model that `train` made can have a no-answer score")
    examples = as_examples(questions, columns=columns)
    if len(examples) < FEWEST_QUESTIONS:
        raise InputError(
            f"a no-answer score needs at least {FEWEST_QUESTIONS} questions, not {len(examples)}"
        )
    calibrated = copy(ranker)
    calibrated.model_ = replace(ranker._ready_model(), no_answer=None)
    calibrated.model_ = replace(
        calibrated.model_, no_answer=fit_no_answer(read_pairings(calibrated, examples, seed))
    )
    return calibrated


def fit_no_answer(pairings: Iterable[Pairing]) -> NoAnswer:
    """The questions' own passages weigh as much as all the others together."""
    read = [(p.reading.features, p.rank is not None, p.kind == OWN) for p in pairings if p.reading.features]
    own = sum(is_own for *_, is_own in read)
    if len({is_held for _, is_held, _ in read}) < 2 or own in (0, len(read)):
        raise InputError(
            "the model must find the answer among its candidates in some passages and miss it in others; "
            "check that the answers are words of their passages, and that the model suits these questions"
        )
    features, held, are_own = zip(*read, strict=True)
    return NoAnswer.fit(features, held, [1 if is_own else own / (len(read) - own) for is_own in are_own], own)
