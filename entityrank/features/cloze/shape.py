"""What kind of name a candidate is, what kind of question is asked, and how the two sit together."""

import numpy as np

from entityrank._runtime.jit import kernel
from entityrank.candidates.case import Case, per_passage, per_question
from entityrank.features.cloze.alignment import matches
from entityrank.features.cloze.references import traits_at
from entityrank.features.statistics.vocabulary import Vocabulary, passage_terms, question_terms
from entityrank.features.statistics.word_vectors import WordVectors
from entityrank.features.template import template
from entityrank.text import arrays
from entityrank.text.arrays import Floats, Ints, Mentions, Records, Terms, Tokens, as_matrix, named_columns

_NAME_SHAPE = named_columns("capital as_spelt idf after_name before_name capital_rivals")
_QUESTION_SHAPE = named_columns("before after entities covered after_name before_name own_offset")
_COMPANY = named_columns("met jaccard closeness listed same_side")


@template(_NAME_SHAPE, needs=[Vocabulary])
@per_passage
def name_shape(case: Case) -> Floats:
    """Whether the name is capitalised and rare, and how often it is only a part of a longer name."""
    return as_matrix(
        _name_shape(case.tokens, passage_terms(case), case.mentions, case.passage.names, case.size)
    )


@template(_QUESTION_SHAPE, needs=[WordVectors])
@per_question
def question_shape(case: Case) -> Floats:
    """The blank's place, the share of the question's IDF in the passage, and where the question names the candidate."""
    found = matches(case)
    return as_matrix(
        _question_shape(
            case.asked, question_terms(case), case.blank, found.words, found.similarity, case.size
        )
    )


@template(_COMPANY)
@per_question
def company(case: Case) -> Floats:
    """How the candidate keeps company, in the passage, with the other candidates that the question names."""
    return as_matrix(_company(case.tokens, case.mentions, case.size, case.asked, case.blank))


@kernel
def is_name(tokens: Tokens, place: int) -> bool:
    traits = traits_at(tokens, place)
    return traits & arrays.MARKER != 0 or traits & (arrays.CAPITAL | arrays.STOP) == arrays.CAPITAL


@kernel
def _name_shape(tokens: Tokens, terms: Terms, mentions: Mentions, names: Ints, size: int) -> Records:
    spelling = np.zeros(size, np.int64)
    for candidate, _, form, _ in names[::-1]:
        spelling[candidate] = form
    columns, counts = np.zeros(size, _NAME_SHAPE), np.zeros(size, np.float32)
    for mention in mentions:
        row, token = columns[mention.candidate], tokens[mention.start]
        counts[mention.candidate] += 1
        row.capital += (token.traits & (arrays.CAPITAL | arrays.MARKER)) != 0
        row.as_spelt += token.form == spelling[mention.candidate]
        row.idf += terms[mention.end - 1].idf
        row.after_name += is_name(tokens, mention.start - 1)
        row.before_name += is_name(tokens, mention.end)
    capitals = np.float32(0)
    for candidate, row in enumerate(columns):
        count = max(counts[candidate], np.float32(1))
        row.capital, row.as_spelt, row.idf = row.capital / count, row.as_spelt / count, row.idf / count
        row.after_name, row.before_name = row.after_name / count, row.before_name / count
        capitals += row.capital
    for row in columns:
        row.capital_rivals = capitals / size
    return columns


@kernel
def _question_shape(
    asked: Tokens, terms: Terms, blank: int, words: Ints, similarity: Floats, size: int
) -> Records:
    covered = np.zeros(len(asked), np.float32)
    for match, word in enumerate(words):
        covered[word] = max(covered[word], similarity[match])
    columns = np.zeros(size, _QUESTION_SHAPE)
    names, found, total = 0, np.float32(0), np.float32(0)
    for index, term in enumerate(terms):
        names, found, total = (
            names + is_name(asked, index),
            found + covered[index] * term.idf,
            total + term.idf,
        )
    for row in columns:
        row.before, row.after, row.entities = blank, len(asked) - blank - 1, names
        row.covered = found / max(float(total), 1e-6)
        row.after_name, row.before_name = is_name(asked, blank - 1), is_name(asked, blank + 1)
    for index, token in enumerate(asked):
        if token.candidate >= 0 and (
            columns[token.candidate].own_offset == 0
            or abs(index - blank) < abs(columns[token.candidate].own_offset)
        ):
            columns[token.candidate].own_offset = index - blank
    return columns


@kernel
def _company(tokens: Tokens, mentions: Mentions, size: int, asked: Tokens, blank: int) -> Records:
    offsets = np.zeros(size, np.int32)
    for index, token in enumerate(asked):
        if token.candidate >= 0 and (
            offsets[token.candidate] == 0 or abs(index - blank) < abs(offsets[token.candidate])
        ):
            offsets[token.candidate] = index - blank
    counts = np.zeros(size, np.float32)
    for mention in mentions:
        counts[mention.candidate] += 1
    columns = np.zeros(size, _COMPANY)
    partners = [candidate for candidate in range(size) if offsets[candidate]]
    for partner in partners:
        meetings = np.zeros(size, np.float32)
        for number, anchor in enumerate(mentions):
            if anchor.candidate != partner:
                continue
            for other in mentions[max(number - 6, 0) : number + 7]:
                if other.sentence != anchor.sentence or other.candidate == partner:
                    continue
                row, between = (
                    columns[other.candidate],
                    max(other.start - anchor.end, anchor.start - other.end, 0),
                )
                meetings[other.candidate] += 1
                row.closeness += 1 / (1 + between) / abs(offsets[partner])
                row.listed += (
                    between == 1 and (tokens[min(other.end, anchor.end)].traits & arrays.NOT_CONTENT) != 0
                )
                row.same_side += (anchor.start < other.start) == (offsets[partner] < 0)
        for candidate in range(size):
            if not meetings[candidate]:
                continue
            shared = min(meetings[candidate], counts[candidate], counts[partner])
            columns[candidate].met += 1 / len(partners)
            columns[candidate].jaccard += shared / (counts[candidate] + counts[partner] - shared)
    return columns
