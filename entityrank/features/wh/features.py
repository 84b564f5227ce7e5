"""What is known of each mention: five families of numbers, each under its name.

A feature is a value for each mention, or one for them all.
"""

from collections.abc import Callable
from functools import cache, lru_cache, wraps
from typing import Any

import numpy as np

from entityrank.candidates.case import Case, across_passes, per_question
from entityrank.features.statistics.vocabulary import Vocabulary, passage_terms, question_terms
from entityrank.features.statistics.word_vectors import WordVectors
from entityrank.features.wh.matches import MATCH_FEATURES, matches_of, passage_vectors, words_of
from entityrank.features.wh.question import NOWHERE, analyze_question
from entityrank.features.wh.spans import Spans, between, spans_of
from entityrank.text import arrays, grammar
from entityrank.text.arrays import FIRST_WORD, Bools, Floats, Ints
from entityrank.text.grammar import LABELS, TAGS

NamedFeatures = dict[str, Any]

_LONGEST_RUN = 4
_AROUND = ("just_left", "just_right", "near_left", "near_right", "tree_near")
# The match features that are kept for each group of the question's words.
_GROUP_FEATURES = {
    "all": MATCH_FEATURES,
    "verb": (*_AROUND, "inside", "above", "same_path", "unbroken"),
    "focus": (*_AROUND, "inside", "above", "below"),
    "subject": (*_AROUND, "inside"),
    "nearest": (*_AROUND, "inside", "above", "same_path"),
    "names": ("near_left", "near_right", "tree_near", "inside"),
    "before": ("near_left", "near_right", "just_left"),
    "after": ("near_left", "near_right", "just_right"),
}
_GROUP_ROWS = [
    number for number, match_features in enumerate(_GROUP_FEATURES.values()) for _ in match_features
]
_FEATURE_COLUMNS = [
    MATCH_FEATURES.index(feature) for match_features in _GROUP_FEATURES.values() for feature in match_features
]
_MATCH_NAMES = [
    f"{group}_{feature}" for group, match_features in _GROUP_FEATURES.items() for feature in match_features
]
_PLURAL = TAGS.among("NNS NNPS")


@cache
def table_of(family: Callable[[Case], NamedFeatures]) -> Callable[[Case], tuple[list[str], Floats]]:
    """The function that gives a family's names, and a row of values for each name."""

    @across_passes
    @wraps(family)
    def table(case: Case) -> tuple[list[str], Floats]:
        named = family(case)
        rows = np.empty((len(named), len(case.mentions)), np.float32)
        for row, values in zip(rows, named.values(), strict=True):
            row[:] = values
        return list(named), rows

    return table


def answer_type(case: Case) -> NamedFeatures:
    asks, spans, vectors = analyze_question(case), spans_of(case), passage_vectors(case)
    fitting, focus = grammar.FITTING_TYPES[asks.topic], question_vector(case, asks.focus)
    topics = _topic_vectors(case.component(Vocabulary), case.component(WordVectors))
    like_focus, like_topics = vectors @ focus, vectors[spans.root] @ topics.T
    same_focus = spans.tokens["stem"] == (case.asked["stem"][asks.focus] if asks.focus != NOWHERE else -1)
    sentences = len(case.passage.bounds)
    is_new = spans.total(_is_asked(case)) == 0
    rivals = np.bincount(spans.sentence, fitting[spans.kind] & is_new, sentences)
    words = words_of(case)
    gist = words.weights @ case.component(WordVectors).unit[question_terms(case)["term"][words.places]]
    return {
        "fits": fitting[spans.kind],
        "root_fits": fitting[spans.kind_at[spans.root]],
        "holds_fitting": spans.total(fitting[spans.kind_at]) / spans.length,
        "fitting_in_sentence": np.minimum(rivals[spans.sentence], 4),
        "fitting_in_all": np.log1p(rivals.sum()),
        "root_like_focus": like_focus[spans.root],
        "word_like_focus": spans.greatest(like_focus * ~same_focus),
        "previous_like_focus": like_focus[spans.previous],
        "following_like_focus": like_focus[spans.following],
        "agent_like_focus": like_focus[spans.agent],
        "root_is_focus": same_focus[spans.root],
        "root_like_question": vectors[spans.root] @ gist,
        "root_like_verb": vectors[spans.root] @ question_vector(case, asks.verb),
        "root_like_topic": like_topics[:, asks.topic - 1] * (asks.topic > 0),
        "has_focus": asks.focus != NOWHERE,
        "plural_focus": _PLURAL[asks.tree.tags[asks.focus]],
        "asks_several": (asks.tree.tags[: max(asks.focus, 0)][-4:] == TAGS["CD"]).any(),
        "offers_choice": grammar.OR in case.asked["word"],
        **{f"root_{name}": column for name, column in zip(grammar.TOPICS, like_topics.T, strict=True)},
        **{f"focus_{name}": value for name, value in zip(grammar.TOPICS, topics @ focus, strict=True)},
    }


def phrase_shape(case: Case) -> NamedFeatures:
    spans = spans_of(case)
    tags, traits, entity = spans.tree.tags, spans.traits, spans.entity_at
    idf = np.append(passage_terms(case)["idf"], 0)
    is_capital = (traits & arrays.CAPITAL > 0) & ~spans.is_article
    opens_entity = (entity >= 0) & (entity != np.roll(entity, 1))
    return {
        "length": np.log(spans.length),
        "has_article": spans.first > spans.start,
        "capitals": spans.total(is_capital) / spans.length,
        "numbers": spans.total(tags == TAGS["CD"]) / spans.length,
        "has_year": spans.total(is_year(case)) > 0,
        "commas": spans.total(tags == TAGS[","]),
        "conjunctions": spans.total(tags == TAGS["CC"]),
        "verbs": spans.total(grammar.VERB[tags]),
        "prepositions": spans.total(grammar.PREPOSITION[tags]),
        "brackets": spans.total(tags == TAGS["-LRB-"]),
        "quote_marks": spans.total(traits & (arrays.OPENS_QUOTE | arrays.CLOSES_QUOTE) > 0),
        "quoted": (traits[spans.previous] & arrays.OPENS_QUOTE > 0)
        & (traits[spans.following] & arrays.CLOSES_QUOTE > 0),
        "entities": spans.total(opens_entity),
        "cuts_entity_left": (entity[spans.first] >= 0) & (entity[spans.first] == entity[spans.previous]),
        "cuts_entity_right": (entity[spans.last] >= 0) & (entity[spans.last] == entity[spans.following]),
        "capital_before": is_capital[spans.previous],
        "capital_after": is_capital[spans.following],
        "root_idf": idf[spans.root],
        "first_idf": idf[spans.first],
        "greatest_idf": spans.greatest(idf),
        "root_uses": np.log(words_of(case).passage.stem_uses[spans.root]),
        "mentions": np.log(np.bincount(spans.candidate)[spans.candidate]),
        "from_opening": np.log1p(spans.start - spans.opening),
        "to_closing": np.log1p(spans.closing - spans.end),
    }


def phrase_sentence(case: Case) -> NamedFeatures:
    words, spans, bounds = words_of(case), spans_of(case), case.passage.bounds[:-1]
    alike = np.maximum.reduceat(words.alike, bounds, axis=1)
    same = np.maximum.reduceat(words.same, bounds, axis=1)
    padded = np.pad(alike, ((0, 0), (1, 1)))
    soft, exact, own = words.weights @ alike, words.weights @ same, spans.sentence
    rare = (same / same.sum(axis=1, keepdims=True).clip(1)).sum(axis=0)
    asked, stems = case.asked["stem"], spans.tokens["stem"]
    in_pair = ((asked[:-1, None] == stems[:-1]) & (asked[1:, None] == stems[1:])).any(axis=0)
    pairs = np.add.reduceat(in_pair, bounds, dtype=np.float32)
    groups = dict(zip(_GROUP_FEATURES, word_groups(case) @ alike, strict=True))
    verb, focus, subject, names = (groups[name] for name in ("verb", "focus", "subject", "names"))
    opens_with_pronoun = grammar.POINTS_BACK[spans.tree.tags[bounds]]
    return {
        "soft": soft[own],
        "exact": exact[own],
        "behind_best": soft.max() - soft[own],
        "ahead_of_second": soft[own] - np.sort(np.append(soft, 0))[-2],
        "rank": np.log1p(len(soft) - np.sort(soft).searchsorted(soft[own], "right")),
        "rare_words": rare[own],
        "rare_behind_best": rare.max() - rare[own],
        "pairs": np.log1p(pairs[own]),
        "pairs_behind_best": np.log1p(pairs.max() - pairs[own]),
        "rest_before": (words.weights @ (padded[:, :-2] - alike).clip(0))[own],
        "rest_after": (words.weights @ (padded[:, 2:] - alike).clip(0))[own],
        "in_passage": words.weights @ alike.max(axis=1),
        "verb": verb[own],
        "verb_elsewhere": verb.max() - verb[own],
        "focus": focus[own],
        "subject": subject[own],
        "names": names[own],
        "names_elsewhere": names.max() - names[own],
        "length": np.log(spans.closing - spans.opening),
        "is_first": own == 0,
        "points_back": opens_with_pronoun[own],
        "question_words": np.log1p(len(words.places)),
    }


def phrase_match(case: Case) -> NamedFeatures:
    spans, asks = spans_of(case), analyze_question(case)
    grouped = (word_groups(case) @ matches_of(case).match_features)[:, _GROUP_ROWS, _FEATURE_COLUMNS]
    is_asked, likeness = _is_asked(case), words_of(case).alike.max(axis=0, initial=0)
    is_content = spans.traits & arrays.NOT_CONTENT == 0
    in_question = (case.asked["stem"][:, None] == spans.tokens["stem"]).any(axis=0)
    places = np.arange(len(is_asked))
    last_asked = np.maximum.accumulate(np.where(is_asked, places, -1))[spans.previous]
    next_asked = np.minimum.accumulate(np.where(is_asked, places, len(places))[::-1])[::-1][spans.following]
    has_left = (spans.previous >= 0) & (last_asked >= spans.opening)
    has_right = next_asked < spans.closing
    is_news = is_content & ~is_asked
    nearness = grouped[
        :, [MATCH_FEATURES.index(name) for name in ("near_left", "near_right", "tree_near")]
    ].sum(axis=1)
    return {
        **dict(zip(_MATCH_NAMES, grouped.T, strict=True)),
        "nearness_behind_best": nearness.max() - nearness,
        "asked_share": spans.total(is_asked) / spans.length,
        "new_words": np.log1p(spans.total(is_news)),
        "first_asked": likeness[spans.first],
        "root_asked": likeness[spans.root],
        "last_asked": likeness[spans.last],
        "previous_asked": in_question[spans.previous],
        "following_asked": in_question[spans.following],
        "news_to_left": has_left
        / (1 + between(is_news, np.minimum(last_asked + 1, spans.start), spans.start)),
        "news_to_right": has_right / (1 + between(is_news, spans.end, np.maximum(next_asked, spans.end))),
        "run_left": _run(case, spans, asks.before, spans.start, -1),
        "run_right": _run(case, spans, asks.after, spans.last, 1),
    }


def phrase_syntax(case: Case) -> NamedFeatures:
    spans, asks, words = spans_of(case), analyze_question(case), words_of(case)
    tree, root, governor = spans.tree, spans.root, spans.governor
    likeness = words.alike.max(axis=0, initial=0)
    weight = (words.weights[:, None] * words.alike).max(axis=0, initial=0)
    is_content = spans.traits & arrays.NOT_CONTENT == 0
    left, right = np.minimum(tree.left[root], spans.start), np.maximum(tree.right[root], spans.end)
    grandparent = spans.above(governor)
    inside = (spans.first[:, None], spans.end[:, None])
    members = np.minimum(inside[0] + np.arange(spans.length.max()), inside[1])
    heads = tree.heads[members]
    leaving = ((heads < inside[0]) | (heads >= inside[1]) | (heads == members)) & (members < inside[1])
    asked_governor = case.asked["stem"][asks.tree.heads[asks.node]]
    return {
        "depth": np.log1p(tree.depths[root]),
        "roots": np.minimum(leaving.sum(axis=1), 4),
        "left_out_left": np.log1p(between(is_content, left, spans.start)),
        "left_out_right": np.log1p(between(is_content, spans.end, right)),
        "asked_left_out_left": between(likeness, left, spans.start).clip(0, 3),
        "asked_left_out_right": between(likeness, spans.end, right).clip(0, 3),
        "cuts_last_subtree": tree.right[spans.last] > spans.end,
        "cuts_list": _has_child(spans, "conj")[root] & (right > spans.end),
        "governor_asked": likeness[governor],
        "grandparent_asked": likeness[grandparent],
        "agent_asked": likeness[spans.agent] * (spans.agent != root),
        "asked_under_governor": between(weight, tree.left[governor], tree.right[governor]),
        "asked_under_grandparent": between(weight, tree.left[grandparent], tree.right[grandparent]),
        "same_role": tree.roles[spans.agent] == asks.tree.roles[asks.node],
        "same_governor": spans.tokens["stem"][governor] == asked_governor,
        "governor_distance": np.tanh((governor - root) / 4) * (governor >= 0),
    }


FAMILIES: tuple[Callable[[Case], NamedFeatures], ...] = (
    answer_type,
    phrase_shape,
    phrase_sentence,
    phrase_match,
    phrase_syntax,
)


@per_question
def word_groups(case: Case) -> Floats:
    """For each of `_GROUP_FEATURES`, the weight of each of the question's words."""
    words, asks = words_of(case), analyze_question(case)
    places = words.places.tolist()
    nearest = next((p for side in _sides(asks.before, asks.after) for p in side if p in places), NOWHERE)
    is_name = (case.asked["traits"][places] & (arrays.CAPITAL | arrays.NUMBER) > 0) & (words.places > 0)
    members = [
        words.places >= 0,
        *(words.places == place for place in (asks.verb, asks.focus, asks.subject, nearest)),
        is_name,
        *([place in side for place in places] for side in (asks.before, asks.after)),
    ]
    weights = np.array(members, np.float32) * words.weights
    return weights / weights.sum(axis=1, keepdims=True).clip(1e-6)


@per_question
def is_year(case: Case) -> Bools:
    tokens = spans_of(case).tokens
    return (tokens["traits"] & arrays.NUMBER > 0) & (grammar.YEARS.number(tokens["word"]) > 0)


@per_question
def _is_asked(case: Case) -> Bools:
    return np.asarray(words_of(case).same.any(axis=0))


def _sides(before: list[int], after: list[int]) -> tuple[list[int], ...]:
    return before[:3], after, before


def question_vector(case: Case, place: int) -> Floats:
    return case.component(WordVectors).unit[0 if place == NOWHERE else question_terms(case)["term"][place]]


@lru_cache(maxsize=4)
def _topic_vectors(vocabulary: Vocabulary, vectors: WordVectors) -> Floats:
    rows = (FIRST_WORD + np.flatnonzero(np.isin(vocabulary.words, words)) for words in grammar.TOPIC_WORDS)
    sums = np.array([vectors.unit[own].sum(axis=0) for own in rows])
    return sums / np.linalg.norm(sums, axis=1, keepdims=True).clip(1e-6)


def _has_child(spans: Spans, label: str) -> Bools:
    heads = spans.tree.heads
    return np.bincount(heads, spans.tree.labels == LABELS[label], len(heads)) > 0


def _run(case: Case, spans: Spans, side: list[int], edge: Ints, step: int) -> Ints:
    """How many words beside each span repeat those beside the answer's place."""
    lengths = np.zeros(len(edge), np.int64)
    for distance, stem in enumerate(case.asked["stem"][side[:_LONGEST_RUN]].tolist()):
        stems = spans.tokens["stem"].take(edge + step * (distance + 1), mode="wrap")
        lengths += (lengths == distance) & (stems == stem)
    return lengths
