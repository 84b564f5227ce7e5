"""Small questions about a place in a text, which several templates ask."""

import numpy as np

from entityrank._runtime.jit import kernel
from entityrank.candidates.case import Case, per_question
from entityrank.text.arrays import Arcs, Bools, Ints, Mentions, Tokens


@kernel
def matching_run(tokens: Tokens, place: int, asked: Tokens, blank: int, step: int) -> int:
    """How many words beside `place` equal those beside the blank, going left (-1) or right (1)."""
    run = 0
    place, blank = place + step, blank + step
    while 0 <= place < len(tokens) and 0 <= blank < len(asked) and tokens[place].word == asked[blank].word:
        run, place, blank = run + 1, place + step, blank + step
    return run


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
def head_token(arcs: Arcs, start: int, end: int) -> int:
    """The last token of a mention whose head lies outside it."""
    for place in range(end - 1, start, -1):
        if arcs[place].head == 0 or not start <= place + arcs[place].head < end:
            return place
    return start


@per_question
def worth_parsing(case: Case) -> list[int]:
    """Parsing is most of the cost, so only sentences that could match are parsed, if a first stage allows."""
    return np.flatnonzero(could_match(case) & case.parsable).tolist()


def could_match(case: Case) -> Bools:
    return _holds_neighbour(case.tokens, case.mentions, case.asked, case.question_arcs(), case.blank)


@kernel
def _holds_neighbour(
    tokens: Tokens, mentions: Mentions, asked: Tokens, asked_arcs: Arcs, blank: int
) -> Bools:
    """The sentences that hold both a mention and a word that has an arc to or from the blank."""
    holds_word = np.zeros(tokens[-1].sentence + 1, np.bool_)
    for index, word in enumerate(asked):
        if index != blank and (
            index == blank + asked_arcs[blank].head or index + asked_arcs[index].head == blank
        ):
            for token in tokens:
                holds_word[token.sentence] |= token.stem == word.stem
    can_match = np.zeros_like(holds_word)
    for mention in mentions:
        can_match[mention.sentence] = holds_word[mention.sentence]
    return can_match
