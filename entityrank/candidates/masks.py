"""Annotated text as if it were anonymised: each name is one marker, and nothing has a capital.

What is learnt of one text's names fits no other, and a name of any length then lines up with a blank. Dates
and numbers keep their words. Offsets still point into the original text.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from entityrank._runtime.hashes import word_hash
from entityrank.candidates.aliases import Chains
from entityrank.candidates.annotation import Passage, Question
from entityrank.candidates.mentions import match_names
from entityrank.text import arrays
from entityrank.text.arrays import Ints, Tokens
from entityrank.text.normalization import plain_spelling
from entityrank.text.sentences import sentence_openers
from entityrank.text.values import VALUE_TYPES

_TYPES_WITHOUT_CAPITALS = ("PERSON", "GPE", "NORP")  # "airlines" need not mean Norland Airlines


def mask_names(annotated: Iterable[tuple[Passage, Question]]) -> Iterator[tuple[Passage, Question]]:
    mask = None
    for passage, question in annotated:
        if mask is None or mask.original is not passage:
            mask = _Mask(passage)
        yield mask.passage, mask.question(question)


class _Mask:
    def __init__(self, original: Passage) -> None:
        self.original, candidates = original, original.candidates
        # 0 stands for no marker.
        self._markers = np.array(
            [0 if c.kind in VALUE_TYPES else word_hash(f"@{c.name}") | 1 for c in candidates], np.int64
        )
        self._owners = {
            plain_spelling(name): number
            for number in np.flatnonzero(self._markers).tolist()[::-1]
            for name in (candidates[number].name, *candidates[number].aliases)
            if name.strip()
        }
        self._chains = Chains(reversed(self._owners))
        self._chain_owners = {self._chains.find(name): number for name, number in self._owners.items()}
        self.passage = self._masked_passage()
        self._plain_words = set(self.passage.tokens["word"].tolist())

    def question(self, question: Question) -> Question:
        tokens = question.tokens.copy()
        tokens["candidate"] = -1
        for candidate, start, end in match_names(tokens, self.original.matcher):
            is_small_word = tokens[start]["traits"] & (arrays.STOP | arrays.CAPITAL) == arrays.STOP
            if end - start > 1 or not is_small_word or not self._markers[candidate]:  # "us" is not the US
                tokens["candidate"][start:end] = candidate
        for at in np.flatnonzero((tokens["candidate"] < 0) & (tokens["traits"] & arrays.NOT_CONTENT == 0)):
            if abs(at - question.blank) > 1 and tokens[at]["word"] not in self._plain_words:
                tokens["candidate"][at] = self._short_form_of(question.text, tokens[at])
        edges = np.flatnonzero(np.diff(tokens["candidate"], prepend=-1, append=-1))
        runs = np.column_stack([tokens["candidate"][edges[:-1]], edges[:-1], edges[1:]])
        masked, places = self._collapsed(tokens, runs[runs[:, 0] >= 0])
        return Question(question.text, masked, int(places[question.blank]))

    def _short_form_of(self, text: str, token: Tokens) -> int:
        """The candidate that a word means though the passage never calls it so, or -1."""
        owner = self._chain_owners.get(
            self._chains.find(plain_spelling(text[token["start"] : token["end"]])), -1
        )
        if owner < 0 or token["traits"] & arrays.CAPITAL:
            return owner
        return owner if self.original.candidates[owner].kind in _TYPES_WITHOUT_CAPITALS else -1

    def _masked_passage(self) -> Passage:
        original, mentions = self.original, self.original.mentions.copy()
        spans = np.column_stack([mentions["candidate"], mentions["start"], mentions["end"]])
        tokens, places = self._collapsed(original.tokens, spans)
        openers = np.zeros(len(original.tokens), np.int32)
        openers[sentence_openers(original.text, original.tokens)] = 1
        tokens["sentence"] = np.cumsum(openers[np.unique(places, return_index=True)[1]]) - 1
        bounds = np.flatnonzero(np.diff(tokens["sentence"], prepend=-1, append=-1)).astype(np.int32)
        mentions["start"], mentions["end"] = places[mentions["start"]], places[mentions["end"] - 1] + 1
        mentions["sentence"] = tokens["sentence"][mentions["start"]]
        named = np.flatnonzero(self._markers)
        spellings = np.column_stack([named, np.ones_like(named), self._markers[named], self._markers[named]])
        gap = original.gap and int(places[original.gap - 1]) + 1
        names = np.concatenate([spellings, original.names])
        return replace(
            original, tokens=tokens, bounds=bounds, mentions=mentions, names=names, gap=gap, memo={}
        )

    def _collapsed(self, tokens: Tokens, spans: Ints) -> tuple[Tokens, Ints]:
        """The tokens with one marker for each span of a name; and each old token's new place."""
        spans = spans[self._markers[spans[:, 0]] != 0]
        kept = np.ones(len(tokens), np.bool_)
        for _, start, end in spans[spans[:, 2] - spans[:, 1] > 1].tolist():
            kept[start + 1 : end] = False
        masked, places = tokens[kept], np.cumsum(kept) - 1
        masked["end"] = tokens["end"][np.append(kept[1:], True)]
        masked["traits"] &= ~arrays.CAPITAL
        at = places[spans[:, 1]]
        masked["form"][at] = masked["word"][at] = masked["stem"][at] = self._markers[spans[:, 0]]
        masked["candidate"][at] = spans[:, 0]
        masked["traits"][at] = masked["traits"][at] & arrays.QUOTED | arrays.MARKER
        return masked, places
