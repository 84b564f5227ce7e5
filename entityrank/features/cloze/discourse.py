"""Who the passage is about, who was named and who spoke last, and who is a he or a she."""

import numpy as np

from entityrank._runtime.jit import kernel
from entityrank.candidates.case import Case, per_passage, per_question
from entityrank.features.cloze.references import gender_near, genders, is_speaker, references, traits_at
from entityrank.features.template import template
from entityrank.text import arrays
from entityrank.text.arrays import Floats, Ints, Mentions, Records, Tokens, as_matrix, named_columns

_NEVER = 30  # sentences or turns ago
_PROMINENCE = named_columns("share order first_sentence early pronouns opens candidates")
_RECENCY = named_columns("sentences tokens names_since fading_fast fading_slowly with_pronouns")
_DIALOGUE = named_columns(
    "turns turns_ago sentences_ago quoted addressed_ago blank_speaks blank_quoted new_turn"
)
_GENDER = named_columns("leaning person agreement")


@template(_PROMINENCE)
@per_passage
def prominence(case: Case) -> Floats:
    """The candidate's share of the mentions, how early they come, and how often it opens a sentence."""
    return as_matrix(_prominence(case.passage.bounds, references(case), len(case.mentions), case.size))


@template(_RECENCY)
@per_passage
def recency(case: Case) -> Floats:
    """How far the last mention lies from the passage's end, and counts that fade with that distance."""
    return as_matrix(_recency(case.tokens, references(case), len(case.mentions), case.size))


@template(_DIALOGUE)
@per_question
def dialogue(case: Case) -> Floats:
    """When the candidate last spoke or was named in speech, beside the blank's own place in the dialogue."""
    return as_matrix(_with_blank_in_dialogue(_speakers(case), case.tokens, case.asked, case.blank))


@template(_GENDER)
@per_question
def gender(case: Case) -> Floats:
    """Whether titles and pronouns near the mentions say he or she, and agree with those near the blank."""
    return as_matrix(_gender(genders(case), case.asked, case.blank))


@per_passage
def _speakers(case: Case) -> Records:
    return _speaker_history(case.tokens, case.mentions, case.size)


@kernel
def _prominence(bounds: Ints, references: Mentions, mentions: int, size: int) -> Records:
    columns = np.zeros(size, _PROMINENCE)
    for candidate, row in enumerate(columns):
        row.order, row.first_sentence, row.candidates = candidate, len(bounds), size
    for reference in references[:mentions]:
        row = columns[reference.candidate]
        row.share += 1 / mentions
        row.first_sentence = min(row.first_sentence, reference.sentence)
        row.early += 0.85**reference.sentence
        row.opens += reference.start == bounds[reference.sentence]
    for reference in references[mentions:]:
        columns[reference.candidate].pronouns += reference.sentence >= 0
    return columns


@kernel
def _recency(tokens: Tokens, references: Mentions, mentions: int, size: int) -> Records:
    columns = np.zeros(size, _RECENCY)
    last = tokens[-1].sentence
    columns["sentences"][:], columns["tokens"][:], columns["names_since"][:] = last + 1, len(tokens), size
    named = 0
    for number in range(len(references) - 1, -1, -1):
        reference = references[number]
        row, ago = columns[reference.candidate], last - reference.sentence
        row.with_pronouns += 0.6**ago * (reference.sentence >= 0)
        if number < mentions:
            if row.names_since == size:
                row.sentences, row.tokens, row.names_since = ago, len(tokens) - reference.end, named
                named += (tokens[reference.start].traits & (arrays.CAPITAL | arrays.MARKER)) != 0
            row.fading_fast += 0.6**ago
            row.fading_slowly += 0.88**ago
    return columns


@kernel
def _speaker_history(tokens: Tokens, mentions: Mentions, size: int) -> Records:
    columns = np.zeros(size, _DIALOGUE)
    columns["turns_ago"][:] = columns["sentences_ago"][:] = columns["addressed_ago"][:] = _NEVER
    turns, latest_turn = 0, -1
    counts = np.zeros(size, np.float32)
    for mention in mentions[::-1]:
        row, ago = columns[mention.candidate], tokens[-1].sentence - mention.sentence
        counts[mention.candidate] += 1
        if tokens[mention.start].traits & arrays.QUOTED:
            row.quoted += 1
            row.addressed_ago = min(row.addressed_ago, ago)
        elif is_speaker(tokens, mention.start, mention.end):
            turns += mention.sentence != latest_turn
            latest_turn = mention.sentence
            row.turns, row.turns_ago, row.sentences_ago = (
                row.turns + 1,
                min(row.turns_ago, turns),
                min(row.sentences_ago, ago),
            )
    for candidate, row in enumerate(columns):
        row.quoted /= max(counts[candidate], 1)
    return columns


@kernel
def _with_blank_in_dialogue(history: Records, tokens: Tokens, asked: Tokens, blank: int) -> Records:
    # A question that starts inside a quotation has no opening mark of its own.
    quoted = (tokens[-1].traits & arrays.QUOTED) != 0
    for token in asked[:blank]:
        if token.traits & (arrays.OPENS_QUOTE | arrays.CLOSES_QUOTE):
            quoted = (token.traits & arrays.OPENS_QUOTE) != 0
    columns = history.copy()
    columns["blank_speaks"][:], columns["blank_quoted"][:] = is_speaker(asked, blank, blank + 1), quoted
    columns["new_turn"][:] = (traits_at(asked, 0) & arrays.OPENS_QUOTE) != 0
    return columns


@kernel
def _gender(genders: Records, asked: Tokens, blank: int) -> Records:
    he, she = gender_near(asked, blank, blank + 1)
    columns = np.zeros(len(genders), _GENDER)
    for candidate, row in enumerate(columns):
        own = genders[candidate]
        row.leaning, row.person = (own.he - own.she) / (own.he + own.she + 1), own.person
        row.agreement = row.leaning * (he - she)
    return columns
