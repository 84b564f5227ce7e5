"""Who the passage is about, who was named and who spoke last, and who is a he or a she."""

import numpy as np

from entityrank.candidates.case import Case, per_passage, per_question
from entityrank.templates.cloze.references import gender_near, genders, is_speaker, sites, traits_at
from entityrank.templates.declaring import template
from entityrank.text import arrays
from entityrank.text.arrays import Floats, Ints, Mentions, Tokens
from entityrank.text.kernels import kernel

_NEVER = 30  # sentences or turns ago


@template(["share", "order", "first_sentence", "early", "pronouns", "opens", "candidates"])
@per_passage
def prominence(case: Case) -> Floats:
    """The candidate's share of the mentions, how early they come, and how often it opens a sentence."""
    return _prominence(case.passage.bounds, sites(case), len(case.mentions), case.size)


@template(["sentences", "tokens", "names_since", "fading_fast", "fading_slowly", "with_pronouns"])
@per_passage
def recency(case: Case) -> Floats:
    """How far the last mention lies from the passage's end, and counts that fade with that distance."""
    return _recency(case.tokens, sites(case), len(case.mentions), case.size)


@template(
    [
        "turns",
        "turns_ago",
        "sentences_ago",
        "quoted",
        "addressed_ago",
        "blank_speaks",
        "blank_quoted",
        "new_turn",
    ]
)
@per_question
def dialogue(case: Case) -> Floats:
    """When the candidate last spoke or was named in speech, beside the blank's own place in the dialogue."""
    return _with_blank_in_dialogue(_speakers(case), case.tokens, case.asked, case.blank)


@template(["leaning", "person", "agreement"])
@per_question
def gender(case: Case) -> Floats:
    """Whether titles and pronouns near the mentions say he or she, and agree with those near the blank."""
    return _gender(genders(case), case.asked, case.blank)


@per_passage
def _speakers(case: Case) -> Floats:
    return _speaker_history(case.tokens, case.mentions, case.size)


@kernel
def _prominence(bounds: Ints, sites: Mentions, mentions: int, size: int) -> Floats:
    columns = np.zeros((size, 7), np.float32)
    columns[:, 1], columns[:, 2], columns[:, 6] = np.arange(size), len(bounds), size
    for site in sites[:mentions]:
        row = columns[site.candidate]
        row[0] += 1 / mentions
        row[2] = min(row[2], site.sentence)
        row[3] += 0.85**site.sentence
        row[5] += site.start == bounds[site.sentence]
    for site in sites[mentions:]:
        columns[site.candidate, 4] += site.sentence >= 0
    return columns


@kernel
def _recency(tokens: Tokens, sites: Mentions, mentions: int, size: int) -> Floats:
    columns = np.zeros((size, 6), np.float32)
    last = tokens[-1].sentence
    columns[:, 0], columns[:, 1], columns[:, 2] = last + 1, len(tokens), size
    named = 0
    for number in range(len(sites) - 1, -1, -1):
        site = sites[number]
        row, ago = columns[site.candidate], last - site.sentence
        row[5] += 0.6**ago * (site.sentence >= 0)
        if number < mentions:
            if row[2] == size:
                row[0], row[1], row[2] = ago, len(tokens) - site.end, named
                named += (tokens[site.start].traits & (arrays.CAPITAL | arrays.MARKER)) != 0
            row[3] += 0.6**ago
            row[4] += 0.88**ago
    return columns


@kernel
def _speaker_history(tokens: Tokens, mentions: Mentions, size: int) -> Floats:
    columns = np.zeros((size, 5), np.float32)
    columns[:, 1] = columns[:, 2] = columns[:, 4] = _NEVER
    turns, latest_turn = 0, -1
    counts = np.zeros(size, np.float32)
    for mention in mentions[::-1]:
        row, ago = columns[mention.candidate], tokens[-1].sentence - mention.sentence
        counts[mention.candidate] += 1
        if tokens[mention.start].traits & arrays.QUOTED:
            row[3] += 1
            row[4] = min(row[4], ago)
        elif is_speaker(tokens, mention.start, mention.end):
            turns += mention.sentence != latest_turn
            latest_turn = mention.sentence
            row[0], row[1], row[2] = row[0] + 1, min(row[1], turns), min(row[2], ago)
    columns[:, 3] /= np.maximum(counts, 1)
    return columns


@kernel
def _with_blank_in_dialogue(history: Floats, tokens: Tokens, asked: Tokens, blank: int) -> Floats:
    # A question that starts inside a quotation has no opening mark of its own.
    quoted = (tokens[-1].traits & arrays.QUOTED) != 0
    for token in asked[:blank]:
        if token.traits & (arrays.OPENS_QUOTE | arrays.CLOSES_QUOTE):
            quoted = (token.traits & arrays.OPENS_QUOTE) != 0
    columns = np.empty((len(history), 8), np.float32)
    columns[:, :5] = history
    columns[:, 5], columns[:, 6] = is_speaker(asked, blank, blank + 1), quoted
    columns[:, 7] = (traits_at(asked, 0) & arrays.OPENS_QUOTE) != 0
    return columns


@kernel
def _gender(genders: Floats, asked: Tokens, blank: int) -> Floats:
    he, she = gender_near(asked, blank, blank + 1)
    columns = np.empty((len(genders), 3), np.float32)
    for candidate, (masculine, feminine, person) in enumerate(genders):
        leaning = (masculine - feminine) / (masculine + feminine + 1)
        columns[candidate, 0], columns[candidate, 1], columns[candidate, 2] = (
            leaning,
            person,
            leaning * (he - she),
        )
    return columns
