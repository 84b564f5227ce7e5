"""The four cloze baselines of Hermann et al. (2015), and the sliding window of Richardson et al. (2013)."""

from collections.abc import Callable, Sequence

import numpy as np

from entityrank._runtime.jit import kernel
from entityrank.candidates.annotation import annotate
from entityrank.candidates.case import Case
from entityrank.data.example import Example
from entityrank.data.ranking import Ranking
from entityrank.features.chen2016 import frequency, in_question
from entityrank.features.choice.matches import sliding_window
from entityrank.features.context import places_of
from entityrank.ranking.frame_semantic import sentences_to_parse, strongest_rule
from entityrank.ranking.scorer import Scorer, ranking_of
from entityrank.text.arrays import Floats, Mentions, Tokens
from entityrank.text.parser import Parser
from entityrank.text.sentences import Sentence
from entityrank.text.spacy_pipeline import DEFAULT_PIPELINE

_MOST_PENALTY = 8


def exclusive_frequency(case: Case) -> np.ndarray:
    """Frequency, with the candidates that the question names put last."""
    counts = frequency(case)
    return counts - in_question(case) * (counts.max(initial=0) + 1)


def frame_semantic(case: Case) -> np.ndarray:
    """The strongest rule that proposes a candidate. Exclusive frequency breaks ties, and is the last resort."""
    counts = exclusive_frequency(case)
    return strongest_rule(case) + counts / (2 * np.abs(counts).max(initial=0) + 1)


def aligned_distance(case: Case) -> np.ndarray:
    """Minus the distance of the question's words from their places, with the blank laid on the best mention."""
    worst = _MOST_PENALTY * len(case.asked)
    return case.best(worst - _misalignments(case.tokens, case.mentions, case.asked, case.blank))[:, 0] - worst


@kernel
def _misalignments(tokens: Tokens, mentions: Mentions, asked: Tokens, blank: int) -> Floats:
    total = np.zeros(len(mentions), np.float32)
    for index, word in enumerate(asked):
        if index == blank:
            continue
        places = places_of(tokens, word.word)
        for number, mention in enumerate(mentions):
            aligned = (mention.start if index < blank else mention.end - 1) + index - blank
            following = np.searchsorted(places, aligned)
            penalty = _MOST_PENALTY
            for place in places[max(following - 1, 0) : following + 1]:
                penalty = min(penalty, abs(place - aligned))
            total[number] += penalty
    return total


BASELINES: dict[str, Callable[[Case], np.ndarray]] = {
    "frequency": frequency,
    "exclusive-frequency": exclusive_frequency,
    "word-distance": aligned_distance,
    "sliding-window": sliding_window,
    "frame-semantic": frame_semantic,
}
SHALLOW_BASELINES = [name for name in BASELINES if name != "frame-semantic"]  # those that need no parse


class Baseline(Scorer):
    """Its probabilities are a plain softmax of its scores, and are not calibrated."""

    def __init__(self, name: str) -> None:
        self.name = name

    def rank_batch(self, examples: Sequence[Example]) -> list[Ranking]:
        score, parser = BASELINES[self.name], Parser(DEFAULT_PIPELINE)
        cases = [Case(*annotated, {}, parser) for annotated in annotate(examples)]
        if score is frame_semantic:
            parser.prepare(Sentence(case.question.text, case.asked) for case in cases)
            parser.prepare(case.sentence(number) for case in cases for number in sentences_to_parse(case))
        return [
            ranking_of(example.id, case.candidates, score(case).astype(np.float64))
            for example, case in zip(examples, cases, strict=True)
        ]
