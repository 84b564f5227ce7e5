"""The places where a question may line up with a candidate: its mentions, and pronouns that may mean it."""

from typing import Any

import numpy as np

from entityrank._runtime.jit import kernel
from entityrank.candidates.case import Case, per_passage
from entityrank.text import arrays
from entityrank.text.arrays import MENTION, Floats, Ints, Mentions, Records, Tokens, named_columns

_GENDERS = named_columns("he she person")
_FADING = 0.55  # of a mention's salience, with each sentence


@per_passage
def references(case: Case) -> Mentions:
    """The mentions; then the pronouns; then an empty reference, in sentence -1, for each unmentioned candidate."""
    return _references(case.tokens, case.passage.bounds, case.mentions, genders(case))


@per_passage
def genders(case: Case) -> Records:
    """For each candidate, the evidence that it is a he, a she, and a person at all."""
    return _genders(case.tokens, case.mentions, case.size)


@kernel
def traits_at(tokens: Tokens, place: int) -> int:
    return tokens[place].traits if 0 <= place < len(tokens) else 0


@kernel
def is_speaker(tokens: Tokens, start: int, end: int) -> bool:
    """Whether a verb of speech stands beside a name, with its titles and other parts, outside quotation marks."""
    while traits_at(tokens, start - 1) & arrays.CAPITAL:
        start -= 1
    while traits_at(tokens, end) & arrays.CAPITAL:
        end += 1
    before, after = traits_at(tokens, start - 1), traits_at(tokens, end)
    if before & arrays.STOP:
        before = traits_at(tokens, start - 2)  # said the King
    return (before & (arrays.SPEECH | arrays.QUOTED) == arrays.SPEECH) or (
        after & (arrays.SPEECH | arrays.QUOTED) == arrays.SPEECH
    )


@kernel
def gender_near(tokens: Tokens, start: int, end: int) -> tuple[float, float]:
    """Evidence for he and for she, from a title and from the next pronoun before any other name."""
    title = traits_at(tokens, start) | (
        0 if traits_at(tokens, start - 1) & arrays.PRONOUN else traits_at(tokens, start - 1)
    )
    he, she = 2.0 * (title & arrays.MASCULINE != 0), 2.0 * (title & arrays.FEMININE != 0)
    for place in range(end, min(end + 25, len(tokens))):
        traits = tokens[place].traits
        if traits & arrays.PRONOUN:
            weight = 1.0 / (1.0 + (place - end) / 10)
            return he + weight * (traits & arrays.MASCULINE != 0), she + weight * (
                traits & arrays.FEMININE != 0
            )
        if place > end and (
            traits & arrays.MARKER or traits & (arrays.CAPITAL | arrays.STOP) == arrays.CAPITAL
        ):
            break
    return he, she


@kernel
def _genders(tokens: Tokens, mentions: Mentions, size: int) -> Records:
    evidence = np.zeros(size, _GENDERS)
    counts = np.ones(size, np.float32)
    for mention in mentions:
        row = evidence[mention.candidate]
        he, she = gender_near(tokens, mention.start, mention.end)
        opens = mention.start == 0 or tokens[mention.start - 1].sentence != mention.sentence
        row.he += he
        row.she += she
        if tokens[mention.start].traits & (arrays.MARKER | arrays.CAPITAL):
            row.person += 2 * is_speaker(tokens, mention.start, mention.end) + opens + 0.5 * (he + she) + 0.1
        counts[mention.candidate] += 1
    for candidate, row in enumerate(evidence):
        row.person /= counts[candidate]
    return evidence


@kernel
def _references(tokens: Tokens, bounds: Ints, mentions: Mentions, genders: Records) -> Mentions:
    found = np.empty(len(mentions) + len(tokens) + len(genders), MENTION)
    for number, mention in enumerate(mentions):
        found[number] = mention
    count, following = len(mentions), 0
    salience = np.zeros(len(genders), np.float32)
    mentioned = np.zeros(len(genders), np.bool_)
    for sentence in range(len(bounds) - 1):
        salience *= np.float32(_FADING)
        for place in range(bounds[sentence], bounds[sentence + 1]):
            while following < len(mentions) and mentions[following].start <= place:
                salience[mentions[following].candidate] += 1.5 if place == bounds[sentence] else 1
                mentioned[mentions[following].candidate] = True
                following += 1
            if tokens[place].traits & arrays.PRONOUN:
                antecedent = _antecedent(salience, genders, tokens[place].traits & arrays.MASCULINE != 0)
                if antecedent >= 0:
                    salience[antecedent] += 0.3
                    _place(found[count], antecedent, place, place + 1, sentence)
                    count += 1
    for candidate in range(len(genders)):
        if not mentioned[candidate]:
            _place(found[count], candidate, 0, 0, -1)
            count += 1
    return found[:count].copy()


@kernel
def _antecedent(salience: Floats, genders: Records, is_he: bool) -> int:
    best, best_weight = -1, 0.0
    for candidate in range(len(salience)):
        own = genders[candidate]
        agreement = ((own.he if is_he else own.she) + 0.5) / (own.he + own.she + 1)
        weight = salience[candidate] * own.person * agreement * agreement
        if weight > best_weight:
            best, best_weight = candidate, weight
    return best


@kernel
def _place(reference: Any, candidate: Any, start: int, end: int, sentence: int) -> None:
    reference.candidate, reference.start, reference.end, reference.sentence = candidate, start, end, sentence
