"""A pretrained reader alone, as a scorer; and a model with another reader than its own."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from entityrank.candidates.annotation import annotate
from entityrank.data.answers import answer_key
from entityrank.data.example import Example, Span
from entityrank.data.ranking import Phrase, Ranking
from entityrank.errors import InputError
from entityrank.first_stage.transformer.models import DEFAULT_READER
from entityrank.first_stage.transformer.reader import Logits, load_transformer
from entityrank.first_stage.transformer.stages import TransformerStage
from entityrank.ranking.model import ModelScorer
from entityrank.ranking.scorer import Scorer, ranking_of

_SPANS = 20
_UNMENTIONED = -100.0


class TransformerScorer(Scorer):
    """It reads the whole passage. A score is the reader's logit of a span, less that of giving no answer.

    A question that brings candidates has each scored at its best mention. Any other gets the reader's best spans.
    """

    name = "transformer"

    def __init__(self, reader: str = DEFAULT_READER) -> None:
        self.reader = reader

    def rank_batch(self, examples: Sequence[Example]) -> list[Ranking]:
        transformer = load_transformer(self.reader)
        return [
            (_spans if each.candidates is None else _candidates)(
                each, transformer.read(each.question, each.passage)
            )
            for each in examples
        ]


def with_reader(scorer: Scorer, reader: str) -> Scorer:
    """Change the reader of a model that has one. Its trees stay as they are."""
    stages = scorer.model_.featurizer.feature_set.stages if isinstance(scorer, ModelScorer) else ()
    if not (isinstance(scorer, ModelScorer) and any(isinstance(each, TransformerStage) for each in stages)):
        raise InputError(
            f"that model has no pretrained reader for {reader} to replace; try wh-transformer:{reader}"
        )
    featurizer = scorer.model_.featurizer
    stages = tuple(
        replace(each, reader=reader) if isinstance(each, TransformerStage) else each for each in stages
    )
    featurizer = replace(featurizer, feature_set=replace(featurizer.feature_set, stages=stages))
    scorer.model_ = replace(scorer.model_, featurizer=featurizer)
    return scorer


def _spans(example: Example, logits: Logits) -> Ranking:
    """Spans that spell one answer are one phrase, with the score of the best."""
    text, scores, alike = example.passage, logits.best_spans(example.passage, _SPANS), dict[str, list[Span]]()
    for start, end in scores:
        alike.setdefault(answer_key(text[start:end]), []).append((start, end))
    phrases = [
        Phrase(" ".join(text[slice(*spans[0])].split()), (), tuple(sorted(spans))) for spans in alike.values()
    ]
    best = np.array([scores[spans[0]] for spans in alike.values()], np.float64)
    return ranking_of(example.id, phrases, best - logits.no_answer)


def _candidates(example: Example, logits: Logits) -> Ranking:
    passage, _ = next(annotate([example]))
    tokens, mentions = passage.tokens, passage.mentions
    opens, closes = logits.edges(
        np.column_stack([tokens["start"][mentions["start"]], tokens["end"][mentions["end"] - 1]])
    )
    scores = np.full(len(passage.candidates), _UNMENTIONED)
    np.maximum.at(scores, mentions["candidate"], opens + closes - logits.no_answer)
    return ranking_of(example.id, passage.candidates, scores)
