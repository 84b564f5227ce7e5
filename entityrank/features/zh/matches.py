"""Where a passage repeats the characters of a question."""

import re
from typing import NamedTuple

import numpy as np

from entityrank._runtime.jit import kernel
from entityrank.features.statistics.vocabulary import Vocabulary
from entityrank.features.zh.question import Asking, characters
from entityrank.text.arrays import BLANK, PUNCTUATION, Bools, Floats, Ints, Tokens

# Ways to weigh the question's characters. `new` leaves out the passage's subject, which a sentence seldom repeats.
GROUPS = ("all", "rare", "new", "before", "after", "focus", "predicate")
_LONE = 0.4  # what a character counts without a neighbour that matches too
_NEAR_GAP = 0.75  # what is left of a character's weight with each step away from the question word
_SUBJECT = re.compile(r"[^（(，。是为]{0,30}")
_MISMATCH, _SKIP = 0.5, 0.3


class Matches(NamedTuple):
    """`equal` and `strength` have a row for each character of the passage and a column for each of the question.

    `weights` has a column for each of `GROUPS`, which sums to 1 or 0. `sentences` is `strength` by sentence.
    """

    equal: Bools
    strength: Floats
    sentences: Floats
    weights: Floats

    @classmethod
    def of(cls, asked: Asking, text: str, tokens: Tokens, bounds: Ints, vocabulary: Vocabulary) -> "Matches":
        codes, places = characters(asked.text), np.arange(len(asked.text))
        weight = np.zeros(len(codes))
        idfs = vocabulary.look_up(asked.tokens)["idf"].tolist()
        for (start, end, traits), idf in zip(
            asked.tokens[["start", "end", "traits"]].tolist(), idfs, strict=True
        ):
            if not traits & (PUNCTUATION | BLANK):
                weight[start:end] = idf / np.sqrt(end - start)
        equal = characters(text)[:, None] == codes
        equal[:, slice(*asked.gap)] = False
        pairs, strength = (
            equal[:-1, :-1] & equal[1:, 1:],
            equal * np.where(codes < 128, 0, _LONE).astype(np.float32),
        )
        strength[:-1, :-1][pairs] = strength[1:, 1:][pairs] = 1
        sentences = np.maximum.reduceat(strength, tokens["start"][bounds[:-1]])
        rare = weight / np.sqrt((sentences**2).sum(axis=0).clip(1))
        subject = _SUBJECT.match(text, tokens["start"][0])
        in_subject = (strength[: subject.end() if subject else 0] == 1).any(axis=0)
        (start, end), evened = asked.gap, np.sqrt(weight)
        weights = np.column_stack(
            [
                *(weight, rare, rare * ~in_subject),
                evened * (places < start) * _NEAR_GAP ** (start - places).clip(0),
                evened * (places >= end) * _NEAR_GAP ** (places - end).clip(0),
                *((first <= places) & (places < last) for first, last in (asked.focus, asked.predicate)),
            ]
        )
        return cls(equal, strength, sentences, (weights / weights.sum(axis=0).clip(1e-9)).astype(np.float32))


@kernel
def fading(strength: Floats, kept: Floats) -> Floats:
    """Before each character, and after the last: the strongest earlier match of each of the question's, faded.

    `kept` is the share of a match that lasts past each character.
    """
    faded = np.zeros((len(strength) + 1, strength.shape[1]), np.float32)
    for place in range(len(strength)):
        for asked in range(strength.shape[1]):
            earlier = faded[place, asked] * kept[place]
            faded[place + 1, asked] = max(strength[place, asked], earlier if earlier > 1e-4 else 0)
    return faded


@kernel
def aligned(equal: Bools) -> Floats:
    """Before each character, and after the last: the best Smith-Waterman alignment that ends both texts there."""
    scores, row = np.zeros(len(equal) + 1, np.float32), np.zeros(equal.shape[1] + 1)
    for place in range(len(equal)):
        diagonal = 0.0
        for asked in range(equal.shape[1]):
            paired = diagonal + (1 if equal[place, asked] else -_MISMATCH)
            diagonal = row[asked + 1]
            row[asked + 1] = max(0.0, paired, diagonal - _SKIP, row[asked] - _SKIP)
        scores[place + 1] = row[-1]
    return scores


@kernel
def runs(equal: Bools) -> Ints:
    """For each place of the passage and of the question, how many characters before both are the same."""
    lengths = np.zeros((len(equal) + 1, equal.shape[1] + 1), np.int32)
    for place in range(len(equal)):
        for asked in range(equal.shape[1]):
            if equal[place, asked]:
                lengths[place + 1, asked + 1] = lengths[place, asked] + 1
    return lengths
