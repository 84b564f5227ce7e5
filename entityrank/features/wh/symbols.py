"""What is known of each mention by name and not by amount: tags, labels, words, paths, and pairs of these."""

import numpy as np

from entityrank.candidates.case import Case, across_passes
from entityrank.features.statistics.vocabulary import question_terms
from entityrank.features.wh.context import structure_of
from entityrank.features.wh.features import is_year, word_groups
from entityrank.features.wh.matches import matches_of, words_of
from entityrank.features.wh.question import NOWHERE, analyze_question
from entityrank.features.wh.spans import spans_of
from entityrank.text import arrays, grammar
from entityrank.text.arrays import Ints

# Small numbers, in an order that trees can cut into ranges.
QUESTION_CLASSES = ("form", "topic", "order", "role")
TYPE_CLASSES = ("kind", "root_kind", "pattern", "root_tag")
SYNTAX_CLASSES = (
    *("label", "agent_label", "governor_tag", "governor_label", "first_tag", "last_tag"),
    *("previous_tag", "following_tag", "previous_label", "following_label", "size"),
)
CONTEXT_CLASSES = ("part", "part_before")
SHOWN_BY = {  # each class's template
    **dict.fromkeys((*QUESTION_CLASSES, *TYPE_CLASSES), "answer_type"),
    **dict.fromkeys(SYNTAX_CLASSES, "phrase_syntax"),
    **dict.fromkeys(CONTEXT_CLASSES, "phrase_context"),
}
CLASSES = tuple(SHOWN_BY)

# Each of these has a weight of its own for every value, or combination of values, that it takes.
_CROSSES = """
first root last previous following governor previous+first_tag last_tag+following previous_tag+following_tag
first_tag+last_tag+size previous_tag+first_tag+root_tag last_tag+following_label+label earlier+previous
form+kind form+first form+root form+previous form+following form+governor form+pattern+size form+first_tag+root_tag
topic+kind+pattern topic+root topic+previous topic+following topic+first
focus+kind focus+root_kind focus+pattern focus+root focus+root_tag focus+previous focus+following focus+size
asked_left+previous asked_left+governor asked_left+first_tag asked_right+following asked_right+agent_label
verb+previous verb+agent_label verb+root_kind verb+first_tag role+agent_label+order
verb_path+order verb_path+form verb_path+asked_verb_path focus_path focus_path+order focus_path+kind
subject_path+order subject_path+asked_subject_path nearest_path+asked_nearest_path nearest_path+form
"""
_LATER_CROSSES = """
part+kind+form part+previous+following form+field focus+field verb+field topic+field+kind opener+kind
opener+pattern+size opener+previous opener+first opener+root_tag following+later focus+governor
verb+governor+agent_label verb+root first+last_tag+size form+earlier+previous
"""
_PARTS = [cross.split("+") for cross in (_CROSSES + _LATER_CROSSES).split()]
VERSION_1_CROSSES = len(_CROSSES.split())
_NAMES = ["", *dict.fromkeys(name for parts in _PARTS for name in parts)]
_PART_ROWS = np.array([[_NAMES.index(name) for name in (*parts, "", "")[:3]] for parts in _PARTS]).T
_ODD = np.array([0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB], np.uint64)
_SIZES = (2, 3, 4, 6, 9, 14)

CLASS_SLOTS = 64  # for each class
ASKED_BAGS, MENTION_BAGS, BAG_WORDS = 4, 5, 3


@across_passes
def classes_of(case: Case) -> dict[str, Ints]:
    asks, spans = analyze_question(case), spans_of(case)
    tags, labels, traits = spans.tree.tags, spans.tree.labels, spans.traits
    is_content, years = traits & arrays.NOT_CONTENT == 0, is_year(case)
    sorts = (
        is_content & (traits & (arrays.CAPITAL | arrays.NUMBER) == 0),
        is_content & (traits & arrays.CAPITAL > 0),
        (tags == grammar.TAGS["CD"]) & ~years,
        years,
    )
    structure = structure_of(case)
    part = structure.part_at[spans.first]
    asked = (asks.form, asks.topic, asks.order, asks.tree.labels[asks.node])
    values = (
        *(np.full(len(spans.root), value) for value in asked),
        spans.kind,
        spans.kind_at[spans.root],
        spans.greatest(np.array(sorts).T) @ (1 << np.arange(len(sorts))),
        tags[spans.root],
        *(labels[spans.root], labels[spans.agent], tags[spans.governor], labels[spans.governor]),
        *(tags[place] for place in (spans.first, spans.last, spans.previous, spans.following)),
        *(labels[spans.previous], labels[spans.following], np.searchsorted(_SIZES, spans.length, "right")),
        *(structure.role[part], structure.role[np.maximum(part - 1, 0)]),
    )
    return dict(zip(CLASSES, values, strict=True))


def class_slots(classes: dict[str, Ints]) -> Ints:
    """For each mention and class, a number that no other class uses."""
    return np.array(list(classes.values())).T + CLASS_SLOTS * np.arange(len(classes))


def cross_slots(case: Case, classes: dict[str, Ints], bits: int) -> Ints:
    """For each mention and cross, a hash of so many bits."""
    values = {"": 0, **classes, **_words(case), **_paths(case)}
    rows = np.empty((len(_NAMES), len(case.mentions)), np.int64)
    for row, name in zip(rows, _NAMES, strict=True):
        row[:] = values[name]
    keys = np.arange(1, len(_PARTS) + 1, dtype=np.uint64)[:, None] << np.uint64(48)
    for part, odd in zip(_PART_ROWS, _ODD, strict=True):
        keys = (keys + rows.view(np.uint64)[part]) * odd
        keys ^= keys >> np.uint64(32)
    return (keys >> np.uint64(64 - bits)).T


def word_bags(case: Case) -> tuple[Ints, Ints]:
    """For each mention, the terms of its head, ends, neighbours and governors; and of the question's main words."""
    asks, spans, words, structure = analyze_question(case), spans_of(case), words_of(case), structure_of(case)
    part, steps = structure.part_at[spans.first], np.arange(BAG_WORDS)[:, None]
    label, heading, nothing = structure.label[part], structure.heading[part], np.full(len(part), -1)
    before, after = spans.start - 1 - steps, spans.end + steps
    places = [
        *(spans.root, nothing, nothing),
        *(spans.first, spans.last, nothing),
        *np.where(before >= spans.opening, before, -1),
        *np.where(after < spans.closing, after, -1),
        np.where(label < 0, spans.governor, structure.starts[label]),
        spans.above(spans.governor),
        np.where(heading < 0, -1, structure.starts[heading + 1] - 1),
    ]
    weightiest = words.places[np.argsort(-words.weights, kind="stable")].tolist()
    bags = [asks.opener, asks.opener + 1], [asks.focus], [asks.verb], weightiest
    asked = np.append(question_terms(case)["term"], 0)[
        [place for bag in bags for place in [*bag, *[NOWHERE] * BAG_WORDS][:BAG_WORDS]]
    ]
    return words.passage.terms[np.array(places).T], np.broadcast_to(asked, (len(part), len(asked)))


def _words(case: Case) -> dict[str, Ints | int]:
    asks, spans = analyze_question(case), spans_of(case)
    # What is learnt of one article's names and numbers fits no other.
    is_name = (spans.traits & (arrays.CAPITAL | arrays.STOP) == arrays.CAPITAL) & (spans.kind_at > 0)
    stems = np.where(is_name | (spans.traits & arrays.NUMBER > 0), spans.kind_at + 1, spans.tokens["stem"])
    asked = np.append(case.asked["stem"], 0)
    earlier = np.where(spans.previous > spans.opening, spans.previous - 1, -1)
    structure = structure_of(case)
    label = structure.label[structure.part_at[spans.first]]
    return {
        **{name: stems[getattr(spans, name)] for name in ("first", "root", "last", "previous", "following")},
        "governor": stems[spans.governor],
        "earlier": stems[earlier],
        "later": stems[np.where(spans.end + 1 < spans.closing, spans.end + 1, -1)],
        "field": spans.tokens["stem"][
            np.where(label < 0, -1, structure.starts[label + 1] - 2)
        ],  # before the colon
        "opener": asked[asks.opener] ^ (asked[asks.opener + 1] >> 1),
        "focus": asked[asks.focus] or asks.form,
        "verb": asked[asks.verb],
        "asked_left": asked[next(iter(asks.before), NOWHERE)],
        "asked_right": asked[next(iter(asks.after), NOWHERE)],
    }


def _paths(case: Case) -> dict[str, Ints | int]:
    matches, paths = matches_of(case), {}
    for name, weights in zip(("verb", "focus", "subject", "nearest"), word_groups(case)[1:], strict=False):
        chosen = (weights > 0).astype(np.int64)  # one word, or none
        paths[f"{name}_path"], paths[f"asked_{name}_path"] = (
            matches.paths @ chosen,
            matches.asked_paths @ chosen,
        )
    return paths
