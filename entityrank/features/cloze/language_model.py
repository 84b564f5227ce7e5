"""How naturally the candidate reads in the blank, by the training text and by the passage itself."""

import numpy as np

from entityrank._runtime.jit import kernel
from entityrank.candidates.case import Case, per_question
from entityrank.features.statistics.ngrams import ClassNgrams, NgramCounts, chances
from entityrank.features.statistics.vocabulary import Vocabulary, passage_terms, question_terms
from entityrank.features.template import template
from entityrank.text.arrays import (
    EDGE,
    RARE_WORD,
    Floats,
    Ints,
    Mentions,
    Records,
    Terms,
    Tokens,
    as_matrix,
    named_columns,
)

_PASSAGE_CACHE = named_columns("left right left_share right_share left_chance right_chance score")
_LANGUAGE_MODEL = named_columns("left right fit sentence with_cache")


@template(_PASSAGE_CACHE, needs=[Vocabulary])
def passage_cache(case: Case) -> Floats:
    """A bigram model of the passage alone: how often the blank's neighbours are the candidate's."""
    return as_matrix(_cache(case))


@per_question
def _cache(case: Case) -> Records:
    return _passage_cache(case.tokens, case.mentions, case.size, case.asked, question_terms(case), case.blank)


@template(_LANGUAGE_MODEL, needs=[NgramCounts])
@per_question
def language_model(case: Case) -> Floats:
    """Trigram log-probabilities with the candidate in the blank, relative to the words' own frequencies.

    `sentence` adds the candidate's frequency in the training text; `with_cache` adds the passage's score instead.
    """
    tables, cache = case.component(NgramCounts).tables, _cache(case)
    return as_matrix(
        _language_model(tables, passage_terms(case), case.mentions, cache, question_terms(case), case.blank)
    )


@template(needs=[ClassNgrams])
def class_language_model(case: Case) -> Floats:
    """The `fit` of `language_model`, with each word replaced by its cluster."""
    model = case.component(ClassNgrams)
    passage, question = model.classed(passage_terms(case)), model.classed(question_terms(case))
    return _language_model(model.ngrams.tables, passage, case.mentions, _cache(case), question, case.blank)[
        "fit"
    ]


@kernel
def symbol_at(terms: Terms, place: int) -> int:
    return terms[place].symbol if 0 <= place < len(terms) else EDGE


@kernel
def _passage_cache(
    tokens: Tokens, mentions: Mentions, size: int, asked: Tokens, terms: Terms, blank: int
) -> Records:
    columns, counts = np.zeros(size, _PASSAGE_CACHE), np.zeros(size, np.float32)
    for mention in mentions:
        counts[mention.candidate] += 1
    for candidate, row in enumerate(columns):
        row.score = np.log(counts[candidate] + np.float32(0.5))
    for step in (-1, 1):
        if not 0 <= blank + step < len(asked):
            continue
        neighbour, beside = asked[blank + step].word, np.zeros(size, np.float32)
        uses = 0
        for token in tokens:
            uses += token.word == neighbour
        for mention in mentions:
            place = mention.start - 1 if step < 0 else mention.end
            beside[mention.candidate] += 0 <= place < len(tokens) and tokens[place].word == neighbour
        # A word's chance of standing at a given place, if a sentence has about 20 places.
        by_chance = 0.5 * uses / len(tokens) + 0.5 * np.exp(-terms[blank + step].idf) / 20
        for candidate, row in enumerate(columns):
            count = beside[candidate]
            share, chance = count / max(counts[candidate], 1), count / max(uses, 1)
            if step < 0:
                row.left, row.left_share, row.left_chance = count, share, chance
            else:
                row.right, row.right_share, row.right_chance = count, share, chance
            row.score += np.log((count / by_chance + 4) / (counts[candidate] + 4))
    return columns


@kernel
def _language_model(
    tables: tuple[Ints, Ints, Ints, int],
    terms: Terms,
    mentions: Mentions,
    cache: Records,
    asked: Terms,
    blank: int,
) -> Records:
    columns = np.zeros(len(cache), _LANGUAGE_MODEL)
    _, _, _, total = tables
    if not total:
        return columns
    symbols: Ints = np.full(len(cache), RARE_WORD, np.int32)
    for mention in mentions:
        symbols[mention.candidate] = terms[mention.end - 1].symbol
    far_left, left = symbol_at(asked, blank - 2), symbol_at(asked, blank - 1)
    right, far_right = symbol_at(asked, blank + 1), symbol_at(asked, blank + 2)
    for candidate, word in enumerate(symbols):
        row = columns[candidate]
        alone, after_left = chances(tables, far_left, left, word)
        row.left = np.log(after_left / alone)
        for usual, here in (chances(tables, left, word, right), chances(tables, word, right, far_right)):
            row.right += np.log(here / usual)
        row.fit = row.left + row.right
        row.sentence, row.with_cache = row.fit + np.log(alone) + 8, row.fit + cache[candidate].score
    return columns
