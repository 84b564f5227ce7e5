"""Chen's templates that compare the words around a mention with the question's."""

import numpy as np

from entityrank.candidates.case import Case
from entityrank.templates.declaring import template
from entityrank.text.arrays import NOT_CONTENT, Floats, Ints, Mentions, Tokens
from entityrank.text.kernels import kernel

FARTHEST = 30  # tokens; a word that is farther, or absent, counts as this far


@template(
    ["left1", "left2", "right1", "right2", "left1_right1", "left1_right2", "left2_right1", "left2_right2"]
)
def ngram(case: Case) -> Floats:
    """Whether, at some mention, one or two words on either side or both equal those around the blank."""
    return case.best(_ngram_matches(case.tokens, case.mentions, case.asked, case.blank))


def word_distance(case: Case) -> Floats:
    """The mean distance from the best mention to each of the question's content words."""
    return FARTHEST - case.best(FARTHEST - _mean_distances(case.tokens, case.mentions, case.asked))


@kernel
def matching_run(tokens: Tokens, place: int, asked: Tokens, blank: int, step: int) -> int:
    """How many words beside `place` equal those beside the blank, going left (-1) or right (1)."""
    run = 0
    place, blank = place + step, blank + step
    while 0 <= place < len(tokens) and 0 <= blank < len(asked) and tokens[place].word == asked[blank].word:
        run, place, blank = run + 1, place + step, blank + step
    return run


@kernel
def _ngram_matches(tokens: Tokens, mentions: Mentions, asked: Tokens, blank: int) -> Floats:
    matches = np.zeros((len(mentions), 8), np.float32)
    for number, mention in enumerate(mentions):
        left = matching_run(tokens, mention.start, asked, blank, -1)
        right = matching_run(tokens, mention.end - 1, asked, blank, 1)
        for column, least in enumerate(((1, 0), (2, 0), (0, 1), (0, 2), (1, 1), (1, 2), (2, 1), (2, 2))):
            matches[number, column] = left >= least[0] and right >= least[1]
    return matches


@kernel
def places_of(tokens: Tokens, word: int) -> Ints:
    places = np.empty(len(tokens), np.int32)
    count = 0
    for place in range(len(tokens)):
        if tokens[place].word == word:
            places[count] = place
            count += 1
    return places[:count]


@kernel
def _mean_distances(tokens: Tokens, mentions: Mentions, asked: Tokens) -> Floats:
    total = np.zeros(len(mentions), np.float32)
    words = 0
    for token in asked:
        if token.traits & NOT_CONTENT:
            continue
        words += 1
        places = places_of(tokens, token.word)
        following = 0
        for number, mention in enumerate(mentions):
            while following < len(places) and places[following] < mention.start:
                following += 1
            distance = min(FARTHEST, mention.start - places[following - 1]) if following else FARTHEST
            beyond = following  # a mention is no evidence for itself
            while beyond < len(places) and places[beyond] < mention.end:
                beyond += 1
            if beyond < len(places):
                distance = min(distance, places[beyond] - mention.end + 1)
            total[number] += distance
    return total / np.float32(words) if words else total + np.float32(FARTHEST)
