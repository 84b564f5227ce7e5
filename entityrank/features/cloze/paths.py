"""The candidate's grammatical role, and the paths that lead from it to the question's words."""

import numpy as np

from entityrank._runtime.jit import kernel
from entityrank.candidates.case import Case, per_question
from entityrank.features.chen2016 import NOT_PARSED
from entityrank.features.cloze.alignment import matches
from entityrank.features.context import head_token
from entityrank.features.statistics.vocabulary import question_terms
from entityrank.features.statistics.word_vectors import WordVectors
from entityrank.features.template import template
from entityrank.text.arrays import (
    NOT_CONTENT,
    Arcs,
    Floats,
    Ints,
    Mentions,
    Records,
    Terms,
    Tokens,
    as_matrix,
    mix,
    named_columns,
)
from entityrank.text.parser import label_number

_ROLES = np.array(
    [
        label_number(label)
        for label in ("nsubj", "nsubjpass", "dobj", "pobj", "poss", "compound", "conj", "appos")
    ]
)
_CONJUNCT, _APPOSITION = label_number("conj"), label_number("appos")  # these play their head's role
_DEPENDENCY_PATHS = named_columns("same_role same_path same_first_step as_near near role blank_role")


@per_question
def parsable_sentences(case: Case) -> list[int]:
    sentences = np.unique(case.mentions["sentence"])
    return sentences[case.parsable[sentences]].tolist()


@template(
    _DEPENDENCY_PATHS,
    needs=[WordVectors],
    parses=parsable_sentences,
)
def dependency_paths(case: Case) -> Floats:
    """Compare the path from the blank to each content word with the path from a mention to that word's match.

    Each column is a weighted share of the question's words, at the best mention. Unparsed candidates get -1.
    """
    if not case.parsable.any():
        return np.full((case.size, len(_DEPENDENCY_PATHS)), NOT_PARSED, np.float32)
    arcs, asked_arcs = case.passage_arcs(parsable_sentences(case)), case.question_arcs()
    terms = question_terms(case)
    return as_matrix(
        _compare_paths(
            arcs, case.mentions, case.size, case.asked, asked_arcs, terms, case.blank, *matches(case)
        )
    )


@kernel
def _standing(arcs: Arcs, place: int) -> int:
    while arcs[place].head and (arcs[place].label == _CONJUNCT or arcs[place].label == _APPOSITION):
        place += arcs[place].head
    return place


@kernel
def _role(arcs: Arcs, place: int) -> int:
    role = 0
    while role < len(_ROLES) and _ROLES[role] != arcs[place].label:
        role += 1
    return role


@kernel
def _depth(arcs: Arcs, place: int) -> int:
    depth = 0
    while arcs[place].head:
        place, depth = place + arcs[place].head, depth + 1
    return depth


@kernel
def _path(arcs: Arcs, start: int, end: int) -> tuple[int, int, int]:
    """A hash of the labels on the way up and then down, a hash of the first step, and the number of steps."""
    up = down = first = steps = 0
    rise, fall = _depth(arcs, start), _depth(arcs, end)
    while start != end and (rise or fall):
        if rise >= fall:
            label = arcs[start].label
            if label != _CONJUNCT and label != _APPOSITION:
                first = first if up else label
                up, steps = mix(up, label), steps + 1
            start, rise = start + arcs[start].head, rise - 1
        else:
            label = arcs[end].label
            if label != _CONJUNCT and label != _APPOSITION:
                first = first if up else -label
                down, steps = mix(down, label), steps + 1
            end, fall = end + arcs[end].head, fall - 1
    return mix(up, down), first, steps


@kernel
def _compare_paths(
    arcs: Arcs,
    mentions: Mentions,
    size: int,
    asked: Tokens,
    asked_arcs: Arcs,
    terms: Terms,
    blank: int,
    places: Ints,
    words: Ints,
    similarity: Floats,
    bounds: Ints,
) -> Records:
    wanted = [_path(asked_arcs, blank, index) for index in range(len(asked))]
    weights, total = np.zeros(len(asked), np.float32), 0.0
    for index, token in enumerate(asked):
        if not token.traits & NOT_CONTENT:
            _, _, steps = wanted[index]
            weights[index] = terms[index].idf / (1 + steps)
            total += weights[index]
    columns, blank_role = np.zeros(size, _DEPENDENCY_PATHS), _role(asked_arcs, _standing(asked_arcs, blank))
    for row in columns:
        row.same_role = row.same_path = row.same_first_step = row.as_near = row.near = row.role = NOT_PARSED
        row.blank_role = blank_role
    for mention in mentions:
        if not arcs[mention.start].label:
            continue
        entity = head_token(arcs, mention.start, mention.end)
        found, shares = np.zeros((4, len(asked)), np.float32), np.zeros(4, np.float32)
        for match in range(bounds[mention.sentence], bounds[mention.sentence + 1]):
            word = words[match]
            if weights[word] and not mention.start <= places[match] < mention.end:
                labels, first, steps = _path(arcs, entity, places[match])
                asked_labels, asked_first, asked_steps = wanted[word]
                merits = (
                    1.0 * (labels == asked_labels),
                    1.0 * (first == asked_first),
                    0.5 ** abs(steps - asked_steps),
                    1.0 / max(steps, 1),
                )
                for measure, merit in enumerate(merits):
                    gain = max(merit * similarity[match] - found[measure, word], 0.0)
                    found[measure, word] += gain
                    shares[measure] += gain * weights[word] / total
        row, role = columns[mention.candidate], _role(arcs, _standing(arcs, entity))
        row.same_role = max(row.same_role, np.float32(role == blank_role))
        same_path, same_first_step, as_near, near = shares
        row.role = role if near > row.near else row.role
        row.same_path, row.same_first_step = (
            max(row.same_path, same_path),
            max(row.same_first_step, same_first_step),
        )
        row.as_near, row.near = max(row.as_near, as_near), max(row.near, near)
    return columns
