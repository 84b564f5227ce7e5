"""Chen's templates that need a parse."""

import numpy as np

from entityrank.candidates.case import Case, per_question
from entityrank.templates.declaring import template
from entityrank.text.arrays import Arcs, Bools, Floats, Ints, Mentions, Tokens
from entityrank.text.kernels import kernel
from entityrank.text.parsing import label_number

_VERB_TAGS = np.array([label_number(tag) for tag in ("VB", "VBD", "VBG", "VBN", "VBP", "VBZ")])


def no_sentences(case: Case) -> tuple[int, ...]:
    return ()


@template(["entity", "verb"], parses=no_sentences)
def cooccurrence(case: Case) -> Floats:
    """Whether the candidate shares a sentence with another entity, or with a verb, of the question."""
    arcs = case.question_arcs()
    return case.best(_sentence_mates(case.tokens, case.passage.bounds, case.mentions, case.asked, arcs))


@per_question
def sentences_that_can_match(case: Case) -> list[int]:
    """The sentences that hold both a mention and a word that has an arc to or from the blank."""
    can_match = _can_match(case.tokens, case.mentions, case.asked, case.question_arcs(), case.blank)
    return np.flatnonzero(can_match & case.parsable).tolist()


@template(["head", "child"], parses=sentences_that_can_match)
def dependency(case: Case) -> Floats:
    """Whether an arc w -r-> blank is also w -r-> candidate in the passage; likewise blank -r-> w."""
    arcs = case.passage_arcs(sentences_that_can_match(case))
    return case.best(
        _shared_arcs(
            case.tokens,
            arcs,
            case.passage.bounds,
            case.mentions,
            case.asked,
            case.question_arcs(),
            case.blank,
        )
    )


@kernel
def head_token(arcs: Arcs, start: int, end: int) -> int:
    """The last token of a mention whose head lies outside it."""
    for place in range(end - 1, start, -1):
        if arcs[place].head == 0 or not start <= place + arcs[place].head < end:
            return place
    return start


@kernel
def _sentence_mates(tokens: Tokens, bounds: Ints, mentions: Mentions, asked: Tokens, arcs: Arcs) -> Floats:
    mates = np.zeros((len(mentions), 2), np.float32)
    for index, word in enumerate(asked):
        is_entity = word.candidate >= 0
        if not is_entity and not np.any(arcs[index].tag == _VERB_TAGS):
            continue
        holds_it = np.zeros(len(bounds) - 1, np.bool_)
        for token in tokens:
            if token.candidate == word.candidate if is_entity else token.stem == word.stem:
                holds_it[token.sentence] = True
        for number, mention in enumerate(mentions):
            if holds_it[mention.sentence] and mention.candidate != word.candidate:
                mates[number, 0 if is_entity else 1] = 1
    return mates


@kernel
def _can_match(tokens: Tokens, mentions: Mentions, asked: Tokens, asked_arcs: Arcs, blank: int) -> Bools:
    holds_word = np.zeros(tokens[-1].sentence + 1, np.bool_)
    for index, word in enumerate(asked):
        if index != blank and (
            index == blank + asked_arcs[blank].head or index + asked_arcs[index].head == blank
        ):
            for token in tokens:
                holds_word[token.sentence] |= token.stem == word.stem
    can_match = np.zeros_like(holds_word)
    for mention in mentions:
        can_match[mention.sentence] = holds_word[mention.sentence]
    return can_match


@kernel
def _shared_arcs(
    tokens: Tokens, arcs: Arcs, bounds: Ints, mentions: Mentions, asked: Tokens, asked_arcs: Arcs, blank: int
) -> Floats:
    shared = np.zeros((len(mentions), 2), np.float32)
    above = asked_arcs[blank]
    for number, mention in enumerate(mentions):
        if not arcs[mention.start].label:
            continue
        entity = head_token(arcs, mention.start, mention.end)
        if above.head and arcs[entity].label == above.label:
            shared[number, 0] = tokens[entity + arcs[entity].head].stem == asked[blank + above.head].stem
        for place in range(bounds[mention.sentence], bounds[mention.sentence + 1]):
            if place == entity or place + arcs[place].head != entity:
                continue
            for index, below in enumerate(asked_arcs):
                is_child = index != blank and index + below.head == blank
                if is_child and below.label == arcs[place].label and asked[index].stem == tokens[place].stem:
                    shared[number, 1] = 1
    return shared
