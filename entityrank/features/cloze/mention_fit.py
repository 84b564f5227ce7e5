"""Features of single mentions, which the trees cannot form from each candidate's separate maxima."""

import numpy as np

from entityrank.candidates.case import Case, per_passage, per_question
from entityrank.features.cloze import alignment
from entityrank.features.cloze.alignment import match_features, matches
from entityrank.features.cloze.matches import weigh_match_features
from entityrank.features.statistics.slot_vectors import SlotVectors, mention_slots, slots_around
from entityrank.features.statistics.vocabulary import question_terms
from entityrank.features.statistics.word_vectors import WordVectors
from entityrank.features.template import template
from entityrank.text.arrays import NAME, Floats, is_content

_PARTS = ("left", "right", "names", "words", "adjacent", "nearest", "unique")
_FEATURES = {"directional": alignment.DIRECTIONAL, "aligned": alignment.ALIGNED, "free": alignment.UNBLOCKED}
_SHARPNESSES = {"soft": 4, "sharp": 12}


@template(["mean", "cosine", "sum", "best_mention"], needs=[SlotVectors])
def slot_affinity(case: Case) -> Floats:
    """Whether the words beside the blank and beside the candidate's mentions tend to go with the same entities."""
    blank, mentions = _blank_vector(case), _mention_vectors(case)
    sums, counts = case.total(mentions), case.total(np.ones(len(mentions)))[:, 0]
    products = sums @ blank
    lengths = np.linalg.norm(sums, axis=1) * np.linalg.norm(blank)
    return np.column_stack(
        [products / (counts + 1), products / lengths.clip(1e-6), products, case.best(mentions @ blank)]
    )


@template([f"{part}_{feature}" for part in _PARTS for feature in _FEATURES], needs=[WordVectors])
def partial_match(case: Case) -> Floats:
    """Three match features, summed over each of seven parts of the question; best mention."""
    return case.best(np.hstack(list(_part_features(case)[:, :, list(_FEATURES.values())])))


@template(
    [*_SHARPNESSES, "strength", "second", "weaker_side", "sentence", "crowd", "overlap", "around"],
    needs=[WordVectors],
)
def best_mention(case: Case) -> Floats:
    """The candidate's share of two softmaxes over the mentions' match, then a description of its best mention."""
    if not len(case.mentions):
        return np.zeros((case.size, len(_SHARPNESSES) + 7), np.float32)
    parts = dict(zip(_PARTS, _part_features(case), strict=True))
    whole, owners, sentences = parts["unique"], case.mentions["candidate"], case.mentions["sentence"]
    strength = whole[:, [*_FEATURES.values(), alignment.OPPOSITE, alignment.PHRASE]].sum(axis=1) / 2
    # The question's own entities are seldom the answer, and would draw the softmax to themselves.
    is_rival = ~np.isin(owners, case.asked["candidate"])
    odds = np.exp(np.outer(strength - strength.max(), list(_SHARPNESSES.values())).clip(-60))
    shares = case.total(odds) / (is_rival @ odds).clip(1e-30)
    is_best = strength == case.best(strength)[owners, 0]
    description = [
        np.minimum(parts["left"], parts["right"])[:, alignment.DIRECTIONAL],
        sentences,
        np.bincount(sentences, is_rival)[sentences],
        whole[:, alignment.IN_SENTENCE],
        whole[:, alignment.SENTENCE_BEFORE] + whole[:, alignment.SENTENCE_AFTER],
    ]
    of_best = np.column_stack([strength, strength * ~is_best, *(is_best * each for each in description)])
    return np.column_stack([np.log(shares + 1e-9), case.best(of_best)])


@per_question
def _part_features(case: Case) -> Floats:
    """Indexed by part, mention and match feature. `unique` has every word, weighted down by its uses in the passage."""
    terms, found = question_terms(case), matches(case)
    offsets = np.arange(len(terms)) - case.blank
    distances = np.abs(offsets).clip(1)
    weights, is_name = terms["idf"] / (1 + distances) ** 0.7 / 8, terms["symbol"] == NAME
    is_word = is_content(case.asked) & ~is_name
    uses = np.bincount(found.words, found.similarity == 1, len(terms)).clip(1)
    parts = [
        weights * (offsets < 0),
        weights * (offsets > 0),
        weights * is_name,
        weights * is_word,
        0.5 * (offsets != 0) / distances**1.5,
        is_word * (distances == distances.min(where=is_word, initial=len(terms))),
        weights / uses**0.3,
    ]
    return weigh_match_features(np.column_stack(parts).astype(np.float32), match_features(case))[
        :, : len(case.mentions)
    ]


@per_passage
def _mention_vectors(case: Case) -> Floats:
    return case.component(SlotVectors).wide[mention_slots(case)].mean(axis=1)


def _blank_vector(case: Case) -> Floats:
    blank = np.array([case.blank])
    slots = slots_around(question_terms(case), blank, blank + 1, 0, len(case.asked))
    return case.component(SlotVectors).wide[slots[0]].mean(axis=0)
