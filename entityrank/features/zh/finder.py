"""`zh-phrases`: the runs of words that could stand alone, in the sentences that best match the question."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from entityrank.candidates.annotation import Passage, Question, annotate
from entityrank.candidates.finders import Finder
from entityrank.candidates.patterns import whole_value
from entityrank.candidates.phrases import Text, texts_of
from entityrank.data.example import Example, Span
from entityrank.data.ranking import Phrase
from entityrank.features.statistics.vocabulary import Vocabulary
from entityrank.features.zh.marks import MARKS, TAGS, ends_clause, marks_of, nesting
from entityrank.features.zh.matches import GROUPS, Matches
from entityrank.features.zh.question import asking
from entityrank.text.arrays import Arcs
from entityrank.text.parser import Parser
from entityrank.text.sentences import Sentence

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
            _best_sentences(example, text, components[Vocabulary.name]) if example.candidates is None else [],
        )
        for example, text in zip(examples, texts_of(examples, Text), strict=True)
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


def _best_sentences(example: Example, text: Text, vocabulary: Vocabulary) -> list[int]:
    """With the one after the best, and the first, which tell of the subject without naming it."""
    asked = asking(example.question, example.tokenized, example.language)
    matches = Matches.of(asked, text.text, text.tokens, text.bounds, vocabulary)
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
