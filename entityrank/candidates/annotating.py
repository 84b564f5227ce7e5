"""Examples to arrays. Nothing here reads an example's answers."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from entityrank.candidates.mentions import find_candidates, mark_candidates, match_names
from entityrank.data.example import NAMED_BLANK, PLACEHOLDER, Candidate, Example, Span, find_blanks
from entityrank.data.limits import MOST_CANDIDATES, check_count
from entityrank.text.arrays import BLANK, Ints, Mentions, Tokens
from entityrank.text.kernels import kernel
from entityrank.text.languages import get_language
from entityrank.text.tokenizing import tokenize_passage, tokenize_phrase


@dataclass(slots=True)
class Passage:
    """A passage with its candidates. Sentence `s` is `tokens[bounds[s] : bounds[s + 1]]`."""

    text: str
    tokens: Tokens
    bounds: Ints
    candidates: tuple[Candidate, ...]
    mentions: Mentions
    names: Ints  # the candidates' spellings, as `match_names` takes them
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


def annotate(examples: Iterable[Example]) -> Iterator[tuple[Passage, Question]]:
    """Consecutive questions about one passage share its `Passage`."""
    previous = None
    for example in examples:
        key = (example.passage, example.candidates, example.tokenized, example.language)
        if key != previous:
            previous = key
            tokens = tokenize_passage(example.passage, example.tokenized, example.language)
            tokens, aside, gap = _without_blanked_sentence(example.passage, tokens)
            found = find_candidates(example, tokens, aside)
            check_count(
                len(found[0]),
                MOST_CANDIDATES,
                f"the passage of question {example.id}",
                "candidates",
                "split it",
            )
            passage = Passage(example.passage, tokens, _bounds(tokens), *found, *key[2:], gap)
        yield passage, _annotate_question(example, passage.names)


def _without_blanked_sentence(text: str, tokens: Tokens) -> tuple[Tokens, Tokens, int | None]:
    """The other tokens, that sentence's without the blank, and where it stood.

    A copy of the question would match it perfectly, and so speak for the words beside the blank.
    """
    blank = (PLACEHOLDER in text or "XXXXX" in text) and NAMED_BLANK.search(text)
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


def _annotate_question(example: Example, names: Ints) -> Question:
    blank = _blank_of(example)
    tokens = tokenize_phrase(example.question, example.tokenized, example.language, blank)
    mark_candidates(tokens, match_names(tokens, names))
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
