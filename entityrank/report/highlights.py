"""Cut a passage into the pieces that an explanation shades and marks."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from entityrank.candidates.annotation import Passage
from entityrank.text.arrays import Bools


class Piece(NamedTuple):
    """A mention, a run of words, or the space between two pieces."""

    text: str
    candidate: int | None = None
    matched: bool = False


class MarkedSentence(NamedTuple):
    space: str  # what parts it from the sentence before
    pieces: list[Piece]

    @property
    def text(self) -> str:
        return " ".join("".join(piece.text for piece in self.pieces).split())


def mark_passage(passage: Passage, matched: Bools, best_first: Sequence[int]) -> list[MarkedSentence]:
    """Where mentions overlap, the better candidate's is shown."""
    text, mentions = passage.text, passage.mentions
    mention_at = np.full(len(passage.tokens), -1)
    for candidate in reversed(best_first):
        for number in np.flatnonzero(mentions["candidate"] == candidate):
            mention_at[mentions["start"][number] : mentions["end"][number]] = number
    starts, ends = passage.tokens["start"].tolist(), passage.tokens["end"].tolist()

    def space_before(place: int) -> str:
        return text[ends[place - 1] : starts[place]] if place else ""

    sentences = []
    for first, stop in zip(passage.bounds[:-1], passage.bounds[1:], strict=True):
        pieces: list[Piece] = []
        for (mention, is_matched), run in groupby(range(first, stop), lambda p: (mention_at[p], matched[p])):
            places = list(run)
            if pieces:
                pieces.append(Piece(space_before(places[0])))
            owner = int(mentions["candidate"][mention]) if mention >= 0 else None
            pieces.append(Piece(text[starts[places[0]] : ends[places[-1]]], owner, bool(is_matched)))
        sentences.append(MarkedSentence(space_before(first), pieces))
    return sentences
