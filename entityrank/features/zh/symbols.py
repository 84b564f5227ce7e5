"""What is known of each mention by name: tags, marks, words and characters, and combinations of these."""

import numpy as np

from entityrank._runtime.hashes import word_hash
from entityrank.candidates.case import Case, per_question
from entityrank.features.wh.spans import spans_of
from entityrank.features.zh.features import chinese_case
from entityrank.text.arrays import Ints
from entityrank.text.chinese import MARKS, characters

_PLACES = ("first", "last", "previous", "following")
CLASSES = (
    *("form", "order", "size", "root_tag", "root_label"),
    *(f"{place}_{what}" for what in ("tag", "mark", "label") for place in _PLACES),
)
_SIZES = (2, 3, 4, 6, 9, 13, 20, 30, 45)  # in characters

# Each of these has a weight of its own for every value, or combination of values, that it takes.
_CROSSES = """
first last previous following opener closer earlier+previous following+later previous+first_tag last_tag+following
previous_tag+first last+following_mark closer+following_mark first+previous_mark previous+following governor
previous_tag+first_tag+size last_tag+following_tag+size letter_before letter_after letter_before+opener
gap+first gap+last gap+previous gap+following gap+closer gap+size gap+first_tag+last_tag gap+first_mark+last_mark
form+first form+previous form+following form+closer form+opener form+root form+clause_opener form+governor
focus+first focus+last focus+closer focus+previous focus+following focus+size focus+root_tag focus+last_mark
focus+letter_before focus+earlier focus+governor focus+clause_opener focus+following_mark
kind+closer kind+previous kind+last_tag kind+size kind+letter_after
predicate+previous predicate+first predicate+following predicate+governor predicate+earlier predicate+size
predicate+closer predicate+clause_opener predicate+letter_before
before+previous before+first before+first_tag before+previous_mark after+following after+last after+following_mark
"""
_PARTS = [cross.split("+") for cross in _CROSSES.split()]
_SALTS = np.array([word_hash(cross) for cross in _CROSSES.split()], np.uint64)
_ODD = np.uint64(0x9E3779B97F4A7C15)


@per_question
def zh_classes(case: Case) -> dict[str, Ints]:
    """Small numbers. `order` says whether the question word opens the question, closes it, or neither."""
    reading, spans = chinese_case(case), spans_of(case)
    asked, places = reading.asked, [getattr(spans, place) for place in _PLACES]
    order = (
        (asked.gap[0] == 0) + 2 * (asked.gap[1] == len(asked.text)) + 4 * (asked.after[1] == len(asked.text))
    )
    values = (
        *(np.full(len(spans.root), value) for value in (asked.form, order)),
        np.searchsorted(_SIZES, reading.end - reading.start, "right"),
        *(reading.tags[spans.root], reading.labels[spans.root]),
        *(table[place] for table in (reading.tags, reading.marks, reading.labels) for place in places),
    )
    return dict(zip(CLASSES, values, strict=True))


def cross_slots(case: Case, classes: dict[str, Ints], bits: int) -> Ints:
    """For each mention and cross, a hash of so many bits."""
    values = {
        name: np.array(each, np.int64, ndmin=1).view(np.uint64)
        for name, each in (classes | _words(case)).items()
    }
    keys = np.empty((len(_PARTS), len(case.mentions)), np.uint64)
    keys[:] = _SALTS[:, None]
    for row, parts in zip(keys, _PARTS, strict=True):
        for part in parts:
            row[:] = (row ^ (row >> np.uint64(29)) ^ values[part]) * _ODD
    return (keys >> np.uint64(64 - bits)).T


def _words(case: Case) -> dict[str, Ints | int]:
    """`opener` and `closer` are the mention's own characters, and `kind` ends the focus."""
    reading, spans = chinese_case(case), spans_of(case)
    asked, codes = reading.asked, np.append(characters(case.passage.text), 0)
    # What is learnt of one article's numbers and Latin names fits no other.
    is_open_class = (reading.marks >= MARKS["year"]) & (reading.marks <= MARKS["latin"])
    words = np.where(is_open_class, reading.marks, spans.tokens["word"])
    return {
        **{name: words[getattr(spans, name)] for name in (*_PLACES, "root")},
        **{name: word_hash(asked.word(name)) for name in ("gap", "focus", "before", "after", "predicate")},
        "kind": word_hash(asked.word("focus")[-1:]),
        "governor": words[spans.above(spans.root)],
        "earlier": words[np.where(spans.previous > spans.opening, spans.previous - 1, -1)],
        "later": words[np.where(spans.end + 1 < spans.closing, spans.end + 1, -1)],
        "clause_opener": words[reading.clause.searchsorted(reading.clause[spans.start])],
        "opener": codes[reading.start],
        "closer": codes[reading.end - 1],
        "letter_before": codes[reading.start - 1],
        "letter_after": codes[reading.end],
    }
