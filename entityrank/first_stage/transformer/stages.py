"""Pretrained models as later stages. A cross-encoder re-ranks the sentences that the phrase model favours, a reader
reads the best together, and a stronger reader checks the winner's sentence alone. Each leaves scores for a template.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
from scipy.special import softmax

from entityrank.candidates.case import Case
from entityrank.candidates.mentions import find_candidates
from entityrank.data.answers import answer_key
from entityrank.data.example import Example, Span
from entityrank.data.ranking import Phrase, are_phrases
from entityrank.errors import InputError
from entityrank.features.stage import Selection, Stage
from entityrank.features.wh.pretrained import relevance_gaps, sentence_shares
from entityrank.first_stage.phrase.model import PhraseModel
from entityrank.first_stage.transformer.excerpts import Excerpt, SpanScores, read, relevances
from entityrank.first_stage.transformer.models import (
    DEFAULT_CHECKER,
    DEFAULT_CROSS_ENCODER,
    DEFAULT_READER,
    RERANKING,
)
from entityrank.first_stage.transformer.reader import load_transformer
from entityrank.text.arrays import Floats, Ints
from entityrank.text.sentences import Sentence

_FOR_READER = 0.4  # what its logits count, beside the phrase model's and the cross-encoder's
_FURTHEST_BEHIND = 12.0  # in the reader's logits, as is a sentence that it did not read


@dataclass(frozen=True)
class RelevanceStage(Stage):
    """`cross_encoder` scores up to `sentences` of the likeliest, until they hold `coverage` of the probability."""

    name = "transformer_relevance"
    needs = (PhraseModel,)

    cross_encoder: str = DEFAULT_CROSS_ENCODER
    sentences: int = 4
    coverage: float = 0.99

    def __post_init__(self) -> None:
        if not (_is_name(self.cross_encoder) and self.sentences >= 1 and 0 < self.coverage <= 1):
            raise InputError(
                f"{self.name} needs a cross_encoder's name, sentences >= 1 and coverage from 0 to 1"
            )

    def run(self, selections: list[Selection]) -> list[Selection]:
        chosen = [
            (case, number)
            for case, *_ in selections
            if len(case.mentions)
            for number in _likeliest(sentence_shares(case), self.coverage)[: self.sentences].tolist()
        ]
        excerpts = [Excerpt.under_heading(*each) for each in chosen]
        scores = relevances(load_transformer(self.cross_encoder, RERANKING), excerpts)
        for (case, number), score in zip(chosen, scores, strict=True):
            case.scores.setdefault(self.name, {})[number] = score
        return selections


@dataclass(frozen=True)
class TransformerStage(Stage):
    """Unless the phrase model's favourite reaches `sure`, `reader` reads the likeliest sentences.

    It reads the best and the one before it, and then more until they hold `coverage` of the probability or `tokens`
    tokens. Its best `spans` join the candidates.
    """

    name = "transformer"
    needs = (PhraseModel,)

    reader: str = DEFAULT_READER
    sure: float = 0.97
    coverage: float = 0.995
    tokens: int = 150
    spans: int = 5

    def __post_init__(self) -> None:
        are_shares = 0 <= self.sure <= 1 and 0 < self.coverage <= 1
        if not (_is_name(self.reader) and are_shares and self.tokens >= 1 and self.spans >= 0):
            raise InputError(
                "the transformer stage needs a reader's name, sure and coverage from 0 to 1, tokens >= 1 and spans >= 0"
            )

    def run(self, selections: list[Selection]) -> list[Selection]:
        excerpts = [
            [Excerpt(case, self._sentences(case))] if self._is_open(case) else [] for case, *_ in selections
        ]
        return _with_readings(selections, excerpts, self.reader, self.spans, self.name)

    def _is_open(self, case: Case) -> bool:
        return bool(
            len(case.mentions)
            and np.bincount(case.mentions["candidate"], case.scores_of(PhraseModel.name).chances).max()
            <= self.sure
        )

    def _sentences(self, case: Case) -> Ints:
        lengths, order = np.diff(case.passage.bounds), _likeliest(_reranked_shares(case), self.coverage, 2)
        # The sentence before the best one often names what that one calls "it", so these two are always read.
        always = np.arange(max(order[0] - 1, 0), order[0] + 1)
        order = np.append(always, order[~np.isin(order, always)])
        return np.sort(order[: max(lengths[order].cumsum().searchsorted(self.tokens, "right"), len(always))])


@dataclass(frozen=True)
class CheckStage(Stage):
    """`reader` reads the winner's sentence alone, under its heading. Its best `spans` join the candidates.

    While those read hold less than `coverage` of the probability, it reads the next, up to `sentences`.
    """

    name = "transformer_check"
    needs = (PhraseModel,)

    reader: str = DEFAULT_CHECKER
    sentences: int = 2
    coverage: float = 0.95
    spans: int = 2

    def __post_init__(self) -> None:
        if not (_is_name(self.reader) and self.sentences >= 1 and 0 < self.coverage <= 1 and self.spans >= 0):
            raise InputError(
                f"{self.name} needs a reader's name, sentences >= 1, coverage from 0 to 1 and spans >= 0"
            )

    def run(self, selections: list[Selection]) -> list[Selection]:
        excerpts = [
            [Excerpt.under_heading(case, n) for n in self._sentences(case)] for case, *_ in selections
        ]
        return _with_readings(selections, excerpts, self.reader, self.spans, self.name)

    def _sentences(self, case: Case) -> list[int]:
        if not len(case.mentions):
            return []
        shares = _reranked_shares(case)
        for scores in case.scores.get(TransformerStage.name, ()):
            best, firsts = np.full(len(shares), -np.inf), case.tokens["start"][case.passage.bounds[1:-1]]
            sentences = firsts.searchsorted([start for start, _ in scores.spans], "right")
            np.maximum.at(best, sentences, list(scores.spans.values()))
            shares = shares * softmax(_FOR_READER * (best - scores.total).clip(-_FURTHEST_BEHIND))
        return _likeliest(shares / shares.sum(), self.coverage)[: self.sentences].tolist()


def _is_name(model: object) -> bool:
    return isinstance(model, str) and bool(model)


def _reranked_shares(case: Case) -> Floats:
    shares = sentence_shares(case) * np.exp(relevance_gaps(case))
    return shares / shares.sum()


def _likeliest(shares: Floats, coverage: float, least: int = 1) -> Ints:
    order = np.argsort(-shares, kind="stable")[: np.count_nonzero(shares)]
    return order[: max(shares[order].cumsum().searchsorted(coverage) + 1, least)]


def _with_readings(
    selections: list[Selection], excerpts: Sequence[Sequence[Excerpt]], reader: str, spans: int, name: str
) -> list[Selection]:
    """Each selection, once the reader has read its excerpts and left its scores under this name."""
    logits = iter(read(load_transformer(reader), [each for own in excerpts for each in own]))
    return [
        _joined(earlier, [SpanScores.of(earlier.case, each, next(logits)) for each in own], spans, name)
        if own
        else earlier
        for earlier, own in zip(selections, excerpts, strict=True)
    ]


def _joined(earlier: Selection, scores: Sequence[SpanScores], spans: int, name: str) -> Selection:
    """The reader's best spans are kept, whether they were candidates before, were pruned, or are new."""
    best, before = [span for each in scores for span in islice(each.spans, spans)], earlier.case
    case = _with_phrases(before, best) if are_phrases(before.candidates) else before
    order, added = earlier.order, frozenset[str]()
    if case is not before:
        places = {each.name: number for number, each in enumerate(case.candidates)}
        order = np.array([places[each.name] for each in before.candidates])[order]
        added = frozenset(places.keys() - {each.name for each in before.candidates})
        # The pretrained models' scores are of sentences and characters, so they hold for the new candidates too.
        case.scores = {key: each for key, each in before.scores.items() if key != PhraseModel.name}
    case.scores[name] = [each._replace(added=added) for each in scores]
    kept, pruned = np.split(order, [len(earlier.kept)])
    favoured = {answer_key(case.passage.text[start:end]) for start, end in best}
    kept = np.union1d(
        kept, [n for n, each in enumerate(case.candidates) if answer_key(each.name) in favoured]
    ).astype(np.int64)
    stays_pruned = ~np.isin(pruned, kept)
    return Selection(case, np.concatenate([kept, pruned[stays_pruned]]), earlier.margins[stays_pruned])


def _with_phrases(case: Case, spans: list[Span]) -> Case:
    """The case with these spans among its phrases. One that spells a known phrase becomes a mention of it."""
    passage, phrases = case.passage, {each.name: each for each in case.candidates}
    names = {answer_key(name): name for name in phrases}
    for start, end in spans:
        name = " ".join(passage.text[start:end].split())
        known = phrases.get(name := names.setdefault(answer_key(name), name), Phrase(name, (), ()))
        if not any(first < end and start < last for first, last in known.mentions or ()):
            phrases[name] = replace(known, mentions=tuple(sorted([*(known.mentions or ()), (start, end)])))
    if (candidates := tuple(phrases.values())) == case.candidates:
        return case
    example = Example(passage.text, case.question.text, candidates=candidates, language=passage.language)
    tokens = passage.tokens.copy()
    found = find_candidates(example, tokens, Sentence("", tokens[:0]), 0)
    widened = replace(passage, tokens=tokens, candidates=found.candidates, mentions=found.mentions, memo={})
    return case.with_passage(widened)
