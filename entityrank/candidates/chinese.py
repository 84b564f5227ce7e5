"""`zh-phrases`: the runs of words that could stand alone, in the sentences that repeat most of the question."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from entityrank.candidates.annotation import Passage, Question, annotate
from entityrank.candidates.finders import Finder
from entityrank.candidates.patterns import whole_value
from entityrank.candidates.phrases import Text, texts_of
from entityrank.data.example import Example, Span
from entityrank.data.ranking import Phrase
from entityrank.text.arrays import BLANK, PUNCTUATION, Arcs, Bools, Floats, Ints, Lexicon, Tokens
from entityrank.text.chinese import (
    MARKS,
    TAGS,
    ChineseQuestion,
    analyze_question,
    characters,
    ends_clause,
    marks_of,
    nesting,
)
from entityrank.text.parser import Parser
from entityrank.text.sentences import Sentence

# Ways to weigh the question's characters. `new` leaves out the passage's subject, which a sentence seldom repeats.
GROUPS = ("all", "rare", "new", "before", "after", "focus", "predicate")
_LONE = 0.4  # what a character counts without a neighbour that matches too
_NEAR_GAP = 0.75  # what is left of a character's weight with each step away from the question word
_SUBJECT = re.compile(r"[^（(，。是为]{0,30}")


class CharacterMatches(NamedTuple):
    """`equal` and `strength` have a row for each character of the passage and a column for each of the question.

    `weights` has a column for each of `GROUPS`, which sums to 1 or 0. `sentences` is `strength` by sentence.
    """

    equal: Bools
    strength: Floats
    sentences: Floats
    weights: Floats

    @classmethod
    def of(
        cls, asked: ChineseQuestion, text: str, tokens: Tokens, bounds: Ints, vocabulary: Lexicon
    ) -> "CharacterMatches":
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


_MOST_SENTENCES, _LEAST_SHARE = 6, 0.3  # of the best sentence's relevance
_MOST_PHRASES = 900
_ANY_RUN, _LONGEST = 10, 60  # in tokens; a run between the two must open or close a clause
_CANNOT_OPEN = TAGS.among("DEC DEG DEV DER AS LC CC SP ETC")
_CANNOT_CLOSE = TAGS.among("P BA LB SB CC CS VC DEV DER MSP")


def _find(
    examples: Sequence[Example], parser: Parser, components: Mapping[str, Any]
) -> Iterator[tuple[Passage, Question]]:
    searches = [
        (
            text,
            _best_sentences(example, text, components["vocabulary"]) if example.candidates is None else [],
        )
        for example, text in zip(examples, texts_of(examples, Text.of), strict=True)
    ]
    sentences = {(text, number): text.sentence(number) for text, numbers in searches for number in numbers}
    parser.prepare(sentences.values())
    spans = {key: _spans(sentence, parser.arcs(sentence)) for key, sentence in sentences.items()}
    return annotate(
        replace(example, candidates=_phrases(text.text, [spans[text, n] for n in numbers]))
        if numbers
        else example
        for example, (text, numbers) in zip(examples, searches, strict=True)
    )


def _best_sentences(example: Example, text: Text, vocabulary: Lexicon) -> list[int]:
    """With the one after the best, and the first, which tell of the subject without naming it."""
    asked = analyze_question(example.question, example.tokenized, example.language)
    matches = CharacterMatches.of(asked, text.text, text.tokens, text.bounds, vocabulary)
    relevance = matches.sentences @ matches.weights[:, [GROUPS.index("rare"), GROUPS.index("new")]].sum(
        axis=1
    )
    best = np.argsort(-relevance, kind="stable")[:_MOST_SENTENCES]
    close = best[relevance[best] >= _LEAST_SHARE * relevance.max()].tolist()
    return list(dict.fromkeys([*close, min(close[0] + 1, len(relevance) - 1), 0]))


def _spans(sentence: Sentence, arcs: Arcs) -> list[Span]:
    """Shortest first. Brackets must pair up, and a run across clauses must end with one."""
    text, tokens = sentence
    marks, tags = marks_of(text, tokens), TAGS.number(arcs["tag"])
    steps, breaks = nesting(marks), ends_clause(marks)
    is_word = (marks == 0) | ((marks >= MARKS["year"]) & (marks <= MARKS["latin"]))
    first, last = np.nonzero(
        np.triu(
            np.outer(
                is_word & ~_CANNOT_OPEN[tags] | (steps > 0), is_word & ~_CANNOT_CLOSE[tags] | (steps < 0)
            )
        )
    )
    depth, clause = np.append(0, steps.cumsum()), breaks.cumsum()
    closes_clause = np.append((breaks | (steps != 0) | (tags == TAGS["ETC"]))[1:], True)[last]
    opens_clause = np.append(True, breaks | (steps > 0) | TAGS.among("VC VE VV P")[tags])[first]
    length, in_one = last + 1 - first, clause[first] == clause[last]
    sound = (depth[first] == depth[last + 1]) & (length <= _LONGEST)
    sound &= np.where(
        in_one,
        (length <= _ANY_RUN) | closes_clause | opens_clause,
        closes_clause & (opens_clause | (length <= 2 * _ANY_RUN)),
    )
    order = np.flatnonzero(sound)[np.argsort(length[sound], kind="stable")]
    spans = zip(tokens["start"][first[order]].tolist(), tokens["end"][last[order]].tolist(), strict=True)
    return list(dict.fromkeys(whole_value(text, span, int(tokens["end"][-1])) for span in spans))


def _phrases(text: str, sentences: Sequence[Sequence[Span]]) -> tuple[Phrase, ...]:
    alike: dict[str, list[Span]] = {}
    for start, end in (span for spans in sentences for span in spans):
        alike.setdefault(text[start:end], []).append((start, end))
    return tuple(
        Phrase(" ".join(name.split()), (), tuple(sorted(spans)))
        for name, spans in list(alike.items())[:_MOST_PHRASES]
    )


CHINESE_PHRASES = Finder(_find, uses_pipeline=True, needs=("vocabulary",))
