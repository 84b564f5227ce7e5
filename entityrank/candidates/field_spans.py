"""The spans of a document that could be a field's value, and those that are a value which a user gave."""

import re
from difflib import SequenceMatcher
from typing import NamedTuple

import numpy as np

from entityrank.candidates.field_text import GLUED, LINE, LOWER, PUNCTUATION, FieldText, letters_and_digits
from entityrank.text.arrays import Ints
from entityrank.text.typed_values import KINDS, parse_typed

# In tokens. A longer span starts or ends at punctuation or a line's end. Prose allows more than a form.
_ANY_EDGES, _ANY_END, _ANY_START = 8, 20, 60
_SHORTEST_NEAR, _LEAST_LIKENESS = 8, 0.82


class ValuePlaces(NamedTuple):
    """Each mention's first token and the one after its last. If not `is_exact`, they only look like the value."""

    spans: Ints
    is_exact: bool = True


def field_spans(text: FieldText, passages: Ints, kind: str, longest: int) -> Ints:
    """Those that start in these passages: the values of a kind, or else all runs from a word to a word."""
    is_read = np.isin(text.passage, passages)
    if kind:
        spans = text.typed_spans[text.typed_kinds == KINDS.index(kind) + 1]
        return text.without_errors(spans[is_read[spans[:, 0]]])
    is_word = text.words["case"] != PUNCTUATION
    starts = np.flatnonzero(is_word & is_read)
    starts, stops = np.broadcast_arrays(starts[:, None], starts[:, None] + np.arange(1, longest + 1))
    spans = np.column_stack([starts[stops <= text.size], stops[stops <= text.size]])
    starts, stops = spans.T
    is_break = (text.gaps >= LINE) | np.append(~is_word, True) | np.append(True, ~is_word)
    in_word = (text.gaps == GLUED) & ~is_break & np.append(text.words["case"] == LOWER, False)
    in_prose, length = ~text.is_form_line(np.arange(text.size)), stops - starts
    may_start = is_break[starts] | (in_prose[starts] & (length <= _ANY_START))
    may_stop = is_break[stops] | (in_prose[stops - 1] & (length <= _ANY_END))
    is_sound = (length <= _ANY_EDGES) | (may_start & may_stop)
    return text.without_errors(spans[is_word[stops - 1] & is_sound & ~in_word[starts]])


def split_cell(text: FieldText, cell: str) -> list[str]:
    """A cell's values. It is one if the document has it so, and commas part it only if the document has each part.

    >>> text = FieldText("Acme, Inc. sold it to Bolt.")
    >>> split_cell(text, "Acme, Inc.; Bolt"), split_cell(text, "Acme, Inc."), split_cell(text, "Bolt, Acme")
    (['Acme, Inc.', 'Bolt'], ['Acme, Inc.'], ['Bolt', 'Acme'])
    """

    def is_there(value: str) -> bool:
        typed = parse_typed(value)
        spans, is_exact = locate(text, value, typed.kind if typed else "")
        return is_exact and len(spans) > 0

    def parts(marks: str) -> list[str]:
        return list(dict.fromkeys(filter(letters_and_digits, map(str.strip, re.split(marks, cell)))))

    listed, whole = parts(r"[;|\n]"), " ".join(cell.split())
    if len(listed) > 1:
        spans, is_exact = locate(text, cell, "")
        says = (
            text.text[text.starts[spans[0, 0]] : text.ends[spans[0, 1] - 1]]
            if len(spans) and is_exact
            else None
        )
        return [whole] if says and all(mark in says for mark in ";|" if mark in cell) else listed
    by_commas = parts(r",\s+(?:and\s)?|\sand\s")
    if len(by_commas) > 1 and not parse_typed(cell) and not len(locate(text, cell, "").spans):
        return by_commas if all(map(is_there, by_commas)) else [whole]
    return [whole] if listed else []


def locate(text: FieldText, value: str, kind: str) -> ValuePlaces:
    """By typed value in a field of that kind, and otherwise by letters and digits.

    >>> text = FieldText("Acme, Inc. pays 9.00 and Bolt pays 900.")
    >>> locate(text, "9", "number").spans.tolist(), locate(text, "ACME Inc", "").spans.tolist()
    ([[5, 6]], [[0, 3]])
    """
    if kind:
        typed = parse_typed(value)
        same = [bool(typed and each.kind == kind and each.matches(typed)) for each in text.typed]
        return ValuePlaces(text.typed_spans[np.array(same, bool)])
    letters, found, at = letters_and_digits(value), [], -1
    while letters and (at := text.letters.find(letters, at + 1)) >= 0:
        found.append((at, at + len(letters)))
    offsets = np.array(found, np.int64).reshape(-1, 2)
    spans = _tokens_of(text, offsets)
    spans = spans[(text.letter_starts[spans] == offsets).all(axis=1)]
    return ValuePlaces(spans) if len(spans) else ValuePlaces(_nearest(text, letters), False)


def _tokens_of(text: FieldText, offsets: Ints) -> Ints:
    first = text.letter_starts.searchsorted(offsets[:, 0], "right") - 1
    return np.column_stack([first, text.letter_starts.searchsorted(offsets[:, 1])])


def _nearest(text: FieldText, letters: str) -> Ints:
    """The span that differs from the value by a slip of typing or of OCR, if there is one."""
    votes, slack = np.zeros(len(text.letters) + 1), len(letters) // 4 + 2
    for place in range(len(letters) - 3 if len(letters) >= _SHORTEST_NEAR and not letters.isdigit() else 0):
        at = -1
        while (at := text.letters.find(letters[place : place + 4], at + 1)) >= 0:
            votes[max(at - place - 2, 0) : max(at - place + 3, 1)] += 1
    low = max(int(votes.argmax()) - slack, 0)
    window = text.letters[low : low + len(letters) + 2 * slack] * bool(votes.any())
    runs = [
        run for run in SequenceMatcher(None, window, letters, False).get_matching_blocks() if run.size > 1
    ]
    offsets = [(low + one.a, low + other.a + other.size) for one in runs[:2] for other in runs[-2:]]
    spans = _tokens_of(text, np.array(offsets, np.int64).reshape(-1, 2))
    likeness = np.array(
        [
            SequenceMatcher(None, text.letters[slice(*text.letter_starts[span])], letters, False).ratio()
            for span in spans
        ]
    )
    return spans[(likeness >= _LEAST_LIKENESS) & (likeness == likeness.max(initial=0))][:1]


def is_same_value(one: str, other: str) -> bool:
    """By typed value if both have one of a kind, and otherwise by letters and digits.

    >>> is_same_value("9", "9.00"), is_same_value("900", "9.00"), is_same_value("Acme, Inc.", "ACME INC")
    (True, False, True)
    """
    first, second = parse_typed(one), parse_typed(other)
    if first and second and first.kind == second.kind:
        return first.matches(second)
    return letters_and_digits(one) == letters_and_digits(other)
