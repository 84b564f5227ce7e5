"""Where a passage repeats a question's words: the evidence for an answer."""

from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from entityrank.candidates.annotation import annotate
from entityrank.data.example import Candidate, Example, Span, find_blanks
from entityrank.data.ranking import Ranking
from entityrank.features.statistics.vocabulary import Vocabulary
from entityrank.text import arrays
from entityrank.text.arrays import Bools, is_content
from entityrank.text.tokens import tokenize_passage, tokenize_phrase

_REACH = 10  # in tokens; a question word this far from a mention counts about two thirds
_NEXT_DOOR = 0.4  # what a word counts in a neighbouring sentence
_AS_CLOSE = 0.8


class Evidence(NamedTuple):
    """Character spans of the passage. In a table, `sentence` is the whole row. `context` adds one on either side."""

    mention: Span
    sentence: Span
    context: Span
    closeness: float  # from 0 to 1: how much of the question stands near the mention


class Overlap:
    """A question word weighs its IDF in the model's vocabulary, if there is one."""

    def __init__(self, example: Example, vocabulary: Vocabulary | None) -> None:
        self.example = example
        blank = next(iter(find_blanks(example.question)), None)
        self._asked = tokenize_phrase(example.question, example.tokenized, example.language, blank)
        self._tokens = tokenize_passage(example.passage, example.tokenized, example.language)
        content = self._asked[is_content(arrays.with_stop_word_names(self._asked))]
        self._words = content[np.unique(content["stem"], return_index=True)[1]]
        weights = vocabulary.look_up(self._words)["idf"] if vocabulary else np.ones(len(self._words))
        self._weights = weights.astype(np.float64)
        self._places, self._word_at = np.nonzero(self._tokens["stem"][:, None] == self._words["stem"])
        self._sentences = self._tokens["sentence"][self._places]

    def matches(self, within: Span) -> list[Span]:
        found = self._tokens[self._places][["start", "end"]].tolist()
        return [(start, end) for start, end in found if within[0] <= start and end <= within[1]]

    def evidence(self, mentions: tuple[Span, ...]) -> Evidence:
        """The mention with most of the question near it; the first, if several tie."""
        closeness = [self._closeness(mention) for mention in mentions]
        mention = mentions[int(np.argmax(closeness))]
        first, last = (self._tokens["sentence"][place] for place in self._token_span(mention))
        sentence = self._with_whole_rows(self._span(first, last))
        first, last = (self._tokens["sentence"][place] for place in self._token_span(sentence))
        return Evidence(
            mention, sentence, self._with_whole_rows(self._span(first - 1, last + 1)), max(closeness)
        )

    def closest(self, mentions: tuple[Span, ...]) -> list[Span]:
        """The mentions that have about as much of the question near them as the best."""
        closeness = [self._closeness(mention) for mention in mentions]
        return [
            each for each, own in zip(mentions, closeness, strict=True) if own >= _AS_CLOSE * max(closeness)
        ]

    def measures(self, best: Evidence) -> dict[str, float]:
        """How much of the question the passage and this evidence hold. None depends on the passage's length."""
        sentence = self._tokens["sentence"][self._token_span(best.mention)[0]]
        anywhere, own = self._found(self._sentences >= 0), self._found(self._sentences == sentence)
        nearby = self._found(abs(self._sentences - sentence) <= 1)
        shares = [self._share(self._found(self._sentences == each)) for each in np.unique(self._sentences)]
        is_name = (self._words["traits"] & (arrays.CAPITAL | arrays.NUMBER) != 0) & (self._words["start"] > 0)
        stems = self._tokens["stem"][self._tokens["sentence"] == sentence]
        asked_pairs = _pairs(self._asked["stem"])
        return {
            "passage_share": self._share(anywhere),
            "best_sentence_share": max(shares, default=0.0),
            "nearby_share": self._share(nearby),
            "sentence_share": self._share(own),
            "closeness": best.closeness,
            "pair_share": len(asked_pairs & _pairs(stems)) / max(len(asked_pairs), 1),
            "sentence_weight": float(np.log1p(self._weights[own].sum())),
            "missing_weight": float(np.log1p(self._weights[~anywhere].sum())),
            "rarest_missing": float(self._weights[~anywhere].max(initial=0)),
            "name_missing": float((is_name & ~anywhere).any()),
        }

    def _closeness(self, mention: Span) -> float:
        first, last = self._token_span(mention)
        distance = np.maximum(first - self._places, self._places - last)
        apart = abs(self._sentences - self._tokens["sentence"][first])
        counts = (distance > 0) * np.select([apart == 0, apart == 1], [1, _NEXT_DOOR])
        best = np.zeros(len(self._words))
        np.maximum.at(best, self._word_at, counts * (1 + np.exp(-distance.clip(0) / _REACH)) / 2)
        return self._share(best)

    def _found(self, chosen: Bools) -> Bools:
        return np.bincount(self._word_at[chosen], minlength=len(self._words)) > 0

    def _share(self, counts: np.ndarray) -> float:
        return float(self._weights @ counts / (self._weights.sum() or 1))

    def _token_span(self, span: Span) -> tuple[int, int]:
        """The first and the last token."""
        first = min(int(self._tokens["end"].searchsorted(span[0], "right")), len(self._tokens) - 1)
        return first, max(first, int(self._tokens["start"].searchsorted(span[1])) - 1)

    def _with_whole_rows(self, span: Span) -> Span:
        start, end = span
        for first, last in self._rows:
            if first < span[1] and span[0] < last:
                start, end = min(start, first), max(end, last)
        return start, end

    @cached_property
    def _rows(self) -> list[Span]:
        """From the header of each row's first cell to the end of its last. A field is a row of one."""
        rows, text, before = list[Span](), self.example.passage, None
        for block in self.example.blocks:
            if block.kind in ("cell", "field"):
                is_next = before and before.kind == "cell" and block.position == before.position + 1
                lead = f"{block.label}: "
                start = block.start - len(lead) * text.endswith(lead, 0, block.start)
                rows.append((rows.pop()[0] if is_next else start, block.end))
            before = block
        return rows

    def _span(self, first: int, last: int) -> Span:
        tokens = self._tokens[(first <= self._tokens["sentence"]) & (self._tokens["sentence"] <= last)]
        return int(tokens["start"][0]), int(tokens["end"][-1])


def _pairs(stems: np.ndarray) -> set[tuple[int, int]]:
    return set(zip(stems[:-1].tolist(), stems[1:].tolist(), strict=True))


def with_mentions(ranking: Ranking, example: Example) -> Ranking:
    """The ranking with each candidate's mentions, and without those that have none."""
    if all(candidate.mentions for candidate in ranking.candidates):
        return ranking
    passage, _ = next(annotate([replace(example, candidates=ranking.candidates)]))
    spans: dict[Candidate, list[Span]] = {}
    for number, first, stop, _ in passage.mentions.tolist():
        span = int(passage.tokens["start"][first]), int(passage.tokens["end"][stop - 1])
        spans.setdefault(passage.candidates[number], []).append(span)
    kept = [place for place, candidate in enumerate(ranking.candidates) if candidate in spans]
    return Ranking(
        ranking.id,
        tuple(replace(each := ranking.candidates[place], mentions=tuple(spans[each])) for place in kept),
        tuple(ranking.scores[place] for place in kept),
        tuple(ranking.probabilities[place] for place in kept),
    )
