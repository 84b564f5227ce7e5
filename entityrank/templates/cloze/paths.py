"""The candidate's grammatical role, and the paths that lead from it to the question's words."""

import numpy as np

from entityrank.candidates.case import Case, per_question
from entityrank.corpus.vectors import WordVectors
from entityrank.corpus.vocabulary import Terms, question_terms
from entityrank.templates.cloze.alignment import matches
from entityrank.templates.declaring import template
from entityrank.templates.syntax import head_token
from entityrank.text.arrays import NOT_CONTENT, Arcs, Floats, Ints, Mentions, Tokens, mix
from entityrank.text.kernels import kernel
from entityrank.text.parsing import label_number

_ROLES = np.array(
    [
        label_number(label)
        for label in ("nsubj", "nsubjpass", "dobj", "pobj", "poss", "compound", "conj", "appos")
    ]
)
_SAME_THING = _ROLES[-2:]  # a conjunct or apposition plays its head's role


@per_question
def parsable_sentences(case: Case) -> list[int]:
    sentences = np.unique(case.mentions["sentence"])
    return sentences[case.parsable[sentences]].tolist()


@template(
    ["same_role", "same_path", "same_first_step", "as_near", "near", "role", "blank_role"],
    needs=[WordVectors],
    parses=parsable_sentences,
)
def dependency_paths(case: Case) -> Floats:
    """Compare the path from the blank to each content word with the path from a mention to that word's match.

    Each column is a weighted share of the question's words, at the best mention. Unparsed candidates get -1.
    """
    if not case.parsable.any():
        return np.full((case.size, 7), -1, np.float32)
    arcs, asked_arcs = case.passage_arcs(parsable_sentences(case)), case.question_arcs()
    terms = question_terms(case)
    return _compare_paths(
        arcs, case.mentions, case.size, case.asked, asked_arcs, terms, case.blank, *matches(case)
    )


@kernel
def _standing(arcs: Arcs, place: int) -> int:
    while arcs[place].head and (arcs[place].label == _SAME_THING[0] or arcs[place].label == _SAME_THING[1]):
        place += arcs[place].head
    return place


@kernel
def _role(arcs: Arcs, place: int) -> int:
    found = np.flatnonzero(arcs[place].label == _ROLES)
    return found[0] if len(found) else len(_ROLES)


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
            if label != _SAME_THING[0] and label != _SAME_THING[1]:
                first = first if up else label
                up, steps = mix(up, label), steps + 1
            start, rise = start + arcs[start].head, rise - 1
        else:
            label = arcs[end].label
            if label != _SAME_THING[0] and label != _SAME_THING[1]:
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
) -> Floats:
    wanted = [_path(asked_arcs, blank, index) for index in range(len(asked))]
    weights = np.zeros(len(asked))
    for index, token in enumerate(asked):
        if not token.traits & NOT_CONTENT:
            weights[index] = terms[index].idf / (1 + wanted[index][2])
    weights /= max(weights.sum(), 1e-6)
    columns = np.full((size, 7), -1, np.float32)
    blank_role = _role(asked_arcs, _standing(asked_arcs, blank))
    columns[:, 6] = blank_role
    for mention in mentions:
        if not arcs[mention.start].label:
            continue
        entity = head_token(arcs, mention.start, mention.end)
        found = np.zeros((4, len(asked)))
        for match in range(bounds[mention.sentence], bounds[mention.sentence + 1]):
            word = words[match]
            if weights[word] and not mention.start <= places[match] < mention.end:
                labels, first, steps = _path(arcs, entity, places[match])
                merits = (
                    1.0 * (labels == wanted[word][0]),
                    1.0 * (first == wanted[word][1]),
                    0.5 ** abs(steps - wanted[word][2]),
                    1.0 / max(steps, 1),
                )
                for kind, merit in enumerate(merits):
                    found[kind, word] = max(found[kind, word], merit * similarity[match])
        row, role = columns[mention.candidate], _role(arcs, _standing(arcs, entity))
        row[0] = max(row[0], role == blank_role)
        row[5] = role if (found[3] * weights).sum() > row[4] else row[5]
        for kind in range(4):
            row[1 + kind] = max(row[1 + kind], (found[kind] * weights).sum())
    return columns
