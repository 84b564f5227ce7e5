"""The eight templates of Chen, Bolton and Manning (2016), in the paper's order.

Each gives a value or a row for every candidate e, from the passage p and the question q.
"""

import numpy as np

from entityrank._runtime.jit import kernel
from entityrank.candidates.case import Case, per_passage, per_question
from entityrank.features.context import could_match, head_token, matching_run, places_of, worth_parsing
from entityrank.features.template import template
from entityrank.text.arrays import NOT_CONTENT, Arcs, Bools, Floats, Ints, Mentions, Tokens
from entityrank.text.parser import label_number

FARTHEST = 30  # tokens; a word that is farther, or absent, counts as this far
NOT_PARSED = -1
_VERB_TAGS = tuple(map(label_number, ("VB", "VBD", "VBG", "VBN", "VBP", "VBZ")))
# How many words must match to the left and to the right.
_NGRAMS = {
    **{"left1": (1, 0), "left2": (2, 0), "right1": (0, 1), "right2": (0, 2)},
    **{"left1_right1": (1, 1), "left1_right2": (1, 2), "left2_right1": (2, 1), "left2_right2": (2, 2)},
}
_LEAST_LEFT, _LEAST_RIGHT = np.array(list(_NGRAMS.values())).T.copy()


@per_passage
def in_passage(case: Case) -> Bools:
    """1. Whether e occurs in p."""
    return frequency(case) > 0


@per_question
def in_question(case: Case) -> Bools:
    """2. Whether e occurs in q."""
    found = np.zeros(case.size + 1, np.bool_)  # the spare place takes the -1 of other tokens
    found[case.asked["candidate"]] = True
    return found[:-1]


@per_passage
def frequency(case: Case) -> Ints:
    """3. How many times p mentions e."""
    return np.bincount(case.mentions["candidate"], minlength=case.size)


@per_passage
def position(case: Case) -> Floats:
    """4. How many tokens precede the first mention of e; all of them if it has none."""
    return len(case.tokens) - case.best(len(case.tokens) - case.mentions["start"]).ravel()


@template(list(_NGRAMS))
def ngram(case: Case) -> Floats:
    """5. Whether, at some mention of e, one or two words on either side or both equal those around the blank."""
    return case.best(_ngram_matches(case.tokens, case.mentions, case.asked, case.blank))


@kernel
def _ngram_matches(tokens: Tokens, mentions: Mentions, asked: Tokens, blank: int) -> Floats:
    matches = np.zeros((len(mentions), len(_LEAST_LEFT)), np.float32)
    for number, mention in enumerate(mentions):
        left = matching_run(tokens, mention.start, asked, blank, -1)
        right = matching_run(tokens, mention.end - 1, asked, blank, 1)
        for gram in range(len(_LEAST_LEFT)):
            matches[number, gram] = left >= _LEAST_LEFT[gram] and right >= _LEAST_RIGHT[gram]
    return matches


def word_distance(case: Case) -> Floats:
    """6. The mean distance from the best mention of e to each content word of q."""
    return FARTHEST - case.best(FARTHEST - _mean_distances(case.tokens, case.mentions, case.asked))


@kernel
def _mean_distances(tokens: Tokens, mentions: Mentions, asked: Tokens) -> Floats:
    total, words = np.zeros(len(mentions), np.float32), 0
    for word in asked:
        if not word.traits & NOT_CONTENT:
            words += 1
            places = places_of(tokens, word.word)
            for number, mention in enumerate(mentions):
                # A mention is no evidence for itself, so look before its start and from its end.
                before, after = np.searchsorted(places, mention.start), np.searchsorted(places, mention.end)
                left = mention.start - places[before - 1] if before else FARTHEST
                right = places[after] - mention.end + 1 if after < len(places) else FARTHEST
                total[number] += min(left, right, FARTHEST)
    return total / np.float32(words) if words else total + np.float32(FARTHEST)


@template(["entity", "verb"], parses=lambda case: ())
def cooccurrence(case: Case) -> Floats:
    """7. Whether e shares a sentence with another entity, or with a verb, of q."""
    return case.best(_sentence_mates(case.tokens, case.mentions, case.asked, case.question_arcs()))


@kernel
def _sentence_mates(tokens: Tokens, mentions: Mentions, asked: Tokens, arcs: Arcs) -> Bools:
    mates = np.zeros((len(mentions), 2), np.bool_)
    with_entity, with_verb = mates[:, 0], mates[:, 1]
    for index, word in enumerate(asked):
        is_entity = word.candidate >= 0
        if is_entity or arcs[index].tag in _VERB_TAGS:
            holds_it = np.zeros(tokens[-1].sentence + 1, np.bool_)
            for token in tokens:
                holds_it[token.sentence] |= (
                    token.candidate == word.candidate if is_entity else token.stem == word.stem
                )
            found = with_entity if is_entity else with_verb
            for number, mention in enumerate(mentions):
                found[number] |= holds_it[mention.sentence] and mention.candidate != word.candidate
    return mates


@template(["head", "child"], parses=worth_parsing)
def dependency(case: Case) -> Floats:
    """8. Whether an arc w -r-> blank of q is also w -r-> e in p; likewise blank -r-> w."""
    arcs, asked_arcs = case.passage_arcs(worth_parsing(case)), case.question_arcs()
    return case.best(
        _shared_arcs(
            case.tokens, arcs, case.passage.bounds, case.mentions, case.asked, asked_arcs, case.blank
        )
    )


@kernel
def _shared_arcs(
    tokens: Tokens, arcs: Arcs, bounds: Ints, mentions: Mentions, asked: Tokens, asked_arcs: Arcs, blank: int
) -> Bools:
    shared = np.zeros((len(mentions), 2), np.bool_)
    same_head, same_child = shared[:, 0], shared[:, 1]
    children = [index for index, arc in enumerate(asked_arcs) if arc.head and index + arc.head == blank]
    for number, mention in enumerate(mentions):
        if arcs[mention.start].label:
            e = head_token(arcs, mention.start, mention.end)
            if asked_arcs[blank].head and arcs[e].label == asked_arcs[blank].label:
                same_head[number] = (
                    tokens[e + arcs[e].head].stem == asked[blank + asked_arcs[blank].head].stem
                )
            for w in range(bounds[mention.sentence], bounds[mention.sentence + 1]):
                if arcs[w].head and w + arcs[w].head == e:
                    for child in children:
                        same_label = arcs[w].label == asked_arcs[child].label
                        same_child[number] |= same_label and tokens[w].stem == asked[child].stem
    return shared


@template(["entity", "verb"], parses=lambda case: ())
def cooccurrence_v2(case: Case) -> Floats:
    """`cooccurrence`, with `verb` at `NOT_PARSED` where a first stage spared q its parse."""
    entity, verb = cooccurrence(case).T
    return np.column_stack([entity, verb if case.parsable.any() else np.full_like(verb, NOT_PARSED)])


@template(["head", "child"], parses=worth_parsing)
def dependency_v2(case: Case) -> Floats:
    """`dependency`, with `NOT_PARSED` for no match where a first stage spared a sentence that could have given one."""
    spared = ~case.parsable & could_match(case) if case.parsable.any() else ~case.parsable
    matches = dependency(case)
    return np.where(matches, matches, NOT_PARSED * case.best(spared[case.mentions["sentence"]]))


cooccurrence_v2.__name__, dependency_v2.__name__ = "cooccurrence.v2", "dependency.v2"
