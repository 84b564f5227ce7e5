"""Examples to arrays. Nothing here reads an example's answers."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from entityrank._runtime.jit import kernel
from entityrank._runtime.limits import MOST_CANDIDATES, check_count
from entityrank.candidates.mentions import find_candidates, match_names, matcher_of
from entityrank.candidates.name_matching import NameMatcher
from entityrank.data.example import NAMED_BLANK, PLACEHOLDER, Candidate, Example, Span, find_blanks
from entityrank.text.arrays import BLANK, Ints, Mentions, Tokens
from entityrank.text.languages import get_language
from entityrank.text.sentences import Sentence
from entityrank.text.tokens import tokenize_passage, tokenize_phrase


@dataclass(slots=True)
class Passage:
    """A passage with its candidates. Sentence `s` is `tokens[bounds[s] : bounds[s + 1]]`."""

    text: str
    tokens: Tokens
    bounds: Ints
    candidates: tuple[Candidate, ...]
    mentions: Mentions
    names: Ints  # the candidates' spellings, as in `Located`
    matcher: NameMatcher
    tokenized: bool
    language: str
    gap: int | None  # where the blanked sentence was taken out of `tokens`, if the text holds it
    memo: dict[Callable[..., Any], Any] = field(default_factory=dict)


@dataclass(slots=True)
class Question:
    """A question, whose token number `blank` is the blank. A plain question gets one at its end."""

    text: str
    tokens: Tokens
    blank: int


def annotate(examples: Iterable[Example], any_word_but: int = 0) -> Iterator[tuple[Passage, Question]]:
    """Consecutive questions about one passage share its `Passage`.

    Where neither candidates nor markers are given, rules find the names, unless `any_word_but` is given:
    then each word without those token flags is a candidate.
    """
    previous = None
    for example in examples:
        # A passage that has no gap for the blanked sentence gets that sentence's words from the question.
        asks_words = any_word_but and example.candidates is None and PLACEHOLDER not in example.passage
        key = (
            example.passage,
            example.candidates,
            example.tokenized,
            example.language,
            asks_words and example.question,
        )
        if key != previous:
            previous = key
            tokens = tokenize_passage(example.passage, example.tokenized, example.language)
            tokens, aside, gap = _without_blanked_sentence(example, tokens)
            unmentioned = Sentence(example.passage, aside)
            if asks_words and gap is None:
                unmentioned = Sentence(example.question, _annotate_question(example, NameMatcher([])).tokens)
            found = find_candidates(example, tokens, unmentioned, any_word_but)
            check_count(
                len(found.candidates),
                MOST_CANDIDATES,
                f"the passage of question {example.id}",
                "candidates",
                "split it",
            )
            passage = Passage(
                example.passage,
                tokens,
                _bounds(tokens),
                *found,
                matcher_of(found.names),
                example.tokenized,
                example.language,
                gap,
            )
        yield passage, _annotate_question(example, passage.matcher)


def _without_blanked_sentence(example: Example, tokens: Tokens) -> tuple[Tokens, Tokens, int | None]:
    """The other tokens, that sentence's without the blank, and where it stood.

    A copy of the question would match it perfectly, and so speak for the words beside the blank.
    """
    # Question files of format version 1 mark it as the Chinese data sets do. In any other text, XXXXX is a word.
    marks = (
        (PLACEHOLDER, "XXXXX") if example.tokenized and example.language.startswith("zh") else (PLACEHOLDER,)
    )
    text = example.passage
    blank = any(mark in text for mark in marks) and next(
        (b for b in NAMED_BLANK.finditer(text) if b[0] in marks), None
    )
    if not blank or not tokens["sentence"][-1]:
        return tokens, tokens[:0], None
    number = tokens["sentence"][tokens["end"].searchsorted(blank.start(), "right")]
    kept = tokens[tokens["sentence"] != number]
    gap = int(np.count_nonzero(kept["sentence"] < number))
    kept["sentence"][gap:] -= 1
    is_blank = (tokens["start"] < blank.end()) & (tokens["end"] > blank.start())
    return kept, tokens[(tokens["sentence"] == number) & ~is_blank], gap


def _blank_of(example: Example) -> Span:
    question, language = example.question, get_language(example.language)
    if blanks := find_blanks(question):
        return blanks[0]
    asking = language.asks_in_place and re.search("|".join(language.question_words), question)
    return asking.span() if asking else (len(question), len(question))


def _annotate_question(example: Example, matcher: NameMatcher) -> Question:
    blank = _blank_of(example)
    tokens = tokenize_phrase(example.question, example.tokenized, example.language, blank)
    for candidate, start, end in match_names(tokens, matcher):
        tokens["candidate"][start:end] = candidate
    return Question(example.question, tokens, _find_blank(tokens))


@kernel
def _bounds(tokens: Tokens) -> Ints:
    bounds = np.zeros(tokens[-1].sentence + 2, np.int32)
    for place in range(len(tokens)):
        bounds[tokens[place].sentence + 1] = place + 1
    return bounds


@kernel
def _find_blank(tokens: Tokens) -> int:
    place = 0
    while not tokens[place].traits & BLANK:
        place += 1
    return place
