"""Small questions about a place in a text, which several templates ask."""

import numpy as np

from entityrank.text.arrays import Arcs, Ints, Tokens
from entityrank.text.kernels import kernel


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
