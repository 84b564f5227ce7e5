"""Teach a model to abstain: from unanswerable questions, and from passages that lack their questions' answers."""

import re
from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from dataclasses import replace
from random import Random
from typing import Any, NamedTuple

from entityrank._runtime.progress import track
from entityrank._runtime.workers import in_chunks
from entityrank.data.example import Document, Example, Span
from entityrank.data.fields import Columns
from entityrank.data.ranking import mark_right
from entityrank.data.records import as_examples
from entityrank.errors import InputError
from entityrank.features.rows import LabelledRows
from entityrank.qa.index import build_index
from entityrank.ranking.abstention import NoAnswer, Odds
from entityrank.ranking.model import Model
from entityrank.ranking.none_of_these import FEWEST, NoneOfThese
from entityrank.ranking.ranker import EntityRanker
from entityrank.ranking.reading import Reading, read_passages
from entityrank.ranking.scorer import Scorer, answers_of

OWN = "own passage"
LACKING = ("unrelated passage", "similar passage", "sentences removed", "answer removed")
_BATCH_QUESTIONS = 100
_NEIGHBOURS = 20


class Pairing(NamedTuple):
    kind: str
    example: Example
    reading: Reading

    @property
    def rank(self) -> int | None:
        """The place of the right candidate, if there is one."""
        return self.reading.ranking.rank_of(self.example.answers)


def read_pairings(scorer: Scorer, examples: Sequence[Example], seed: int = 0) -> Iterator[Pairing]:
    """Read each question with its own passage, and with two of the four kinds of passage that lack its answer.

    Given candidates are dropped, since `ask` has none.
    """
    others = _OtherPassages(examples, Random(seed))
    for batch in in_chunks(enumerate(track(examples, "Reading passages", len(examples))), _BATCH_QUESTIONS):
        own = [replace(example, candidates=None, answers=answers_of(example)) for _, example in batch]
        lacking = []
        for (number, _), example, reading in zip(batch, own, read_passages(scorer, own), strict=True):
            yield Pairing(OWN, example, reading)
            if example.unanswerable:
                continue
            is_odd, mentions = number % 2, _answer_mentions(example, reading)
            cuts = mentions if is_odd else [reading.overlap.evidence((span,)).sentence for span in mentions]
            passages = {
                LACKING[is_odd]: others.similar(example) if is_odd else others.unrelated(example),
                LACKING[2 + is_odd]: _without(example.passage, cuts) if cuts else "",
            }
            lacking += [
                (kind, replace(example, passage=text, blocks=()))
                for kind, text in passages.items()
                if text.strip()
            ]
        readings = read_passages(scorer, [example for _, example in lacking])
        yield from (Pairing(*pair, reading) for pair, reading in zip(lacking, readings, strict=True))


class _OtherPassages:
    """Each method gives a passage that does not hold a question's answer, or nothing."""

    def __init__(self, examples: Sequence[Example], random: Random) -> None:
        self._groups, self._random = {example.passage: example.group for example in examples}, random
        self._texts = list(self._groups)
        self._index = build_index(Document(str(number), text) for number, text in enumerate(self._texts))

    def unrelated(self, example: Example) -> str:
        drawn = self._random.choices(self._texts, k=_NEIGHBOURS)
        return _first_lacking([text for text in drawn if self._groups[text] != example.group], example)

    def similar(self, example: Example) -> str:
        hits = self._index.search(example.question, _NEIGHBOURS)
        return _first_lacking([self._texts[int(hit.passage.file)] for hit in hits], example)


def _first_lacking(texts: Sequence[str], example: Example) -> str:
    answer = _answer_pattern(example)
    return next((text for text in texts if text != example.passage and not answer.search(text)), "")


def _answer_pattern(example: Example) -> re.Pattern[str]:
    return re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, example.answers))})(?!\w)", re.IGNORECASE)


def _answer_mentions(example: Example, reading: Reading) -> list[Span]:
    candidates = reading.ranking.candidates
    right = (
        each
        for each, is_right in zip(candidates, mark_right(candidates, example.answers), strict=True)
        if is_right
    )
    written = (found.span() for found in _answer_pattern(example).finditer(example.passage))
    return [*written, *(span for each in right for span in each.mentions or ())]


def _without(text: str, spans: Sequence[Span]) -> str:
    kept, place = [], 0
    for start, end in sorted(spans):
        kept.append(text[place:start])
        place = max(place, end)
    return re.sub(" {2,}", " ", "".join([*kept, text[place:]]))


FEWEST_QUESTIONS = 20


def calibrate(ranker: Scorer, questions: Any, *, seed: int = 0, columns: Columns = None) -> EntityRanker:
    """Give a copy of the ranker that can tell when there is no answer.

    From unanswerable questions it learns when `predict` should give None. Questions that could be put to any
    text are also paired with passages that lack their answers, which gives `ask` its no-answer score.

    Parameters
    ----------
    ranker : EntityRanker
    questions : Examples, dicts or a data frame
        Each has answers or is unanswerable. The ranker must not have been trained on them.
    seed : int
    columns : dict, optional
        Your names for the fields, as for `read_examples`.

    Returns
    -------
    EntityRanker
    """
    if not isinstance(ranker, EntityRanker):
        raise InputError("only a model that `train` made can have a no-answer score")
    examples = as_examples(questions, columns=columns)
    if len(examples) < FEWEST_QUESTIONS:
        raise InputError(
            f"a no-answer score needs at least {FEWEST_QUESTIONS} questions, not {len(examples)}"
        )
    calibrated, model = copy(ranker), ranker._ready_model()
    none_of_these = _none_of_these(model, examples)
    if not _are_tied_to_their_passages(examples, model, bool(none_of_these)):
        calibrated.model_ = replace(model, no_answer=None)
        model = replace(model, no_answer=fit_no_answer(read_pairings(calibrated, examples, seed)))
    elif not none_of_these:
        raise InputError(
            f"these questions hold only for their own passages, so the model can learn to abstain only from "
            f"unanswerable ones; give at least {FEWEST} that are marked `unanswerable`, and as many with answers"
        )
    calibrated.model_ = replace(model, none_of_these=none_of_these or model.none_of_these)
    return calibrated


def _none_of_these(model: Model, examples: Sequence[Example]) -> NoneOfThese | None:
    if not [example for example in examples if not answers_of(example)]:
        return None
    rows = [
        each
        for batch in in_chunks(track(examples, "Ranking", len(examples)), _BATCH_QUESTIONS)
        for each in model.featurizer.featurize(batch)
    ]
    return NoneOfThese.fit(list(model.contests(LabelledRows.of(examples, rows).decided())))


def _are_tied_to_their_passages(examples: Sequence[Example], model: Model, have_unanswerable: bool) -> bool:
    """Given candidates, and the user's templates, are spared other passages unless nothing else would teach."""
    if any(e.anchor or e.data or any(c.data for c in e.candidates or ()) for e in examples):
        return True
    is_built_in = all(each.built_in for each in model.featurizer.feature_set.templates)
    return have_unanswerable and (not is_built_in or any(example.candidates for example in examples))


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
    weights = [1 if is_own else own / (len(read) - own) for is_own in are_own]
    return NoAnswer(Odds.fit(features, held, weights), own)
