"""Features of what speaks against a mention: the wrong type; or another year, side or item than was asked."""

from collections.abc import Iterator
from functools import cache

import numpy as np

from entityrank._runtime.hashes import word_hash
from entityrank.candidates.case import Case
from entityrank.candidates.paraphrases import opposed_stems
from entityrank.features.wh.context import context_matches, structure_of
from entityrank.features.wh.features import NamedFeatures
from entityrank.features.wh.matches import words_of
from entityrank.features.wh.question import analyze_question
from entityrank.features.wh.spans import Spans, between, spans_of
from entityrank.text import arrays, grammar
from entityrank.text.answer_types import ANSWER_TYPES, ANY, AnswerType, wanted_type
from entityrank.text.arrays import Bools, Floats, Ints, Tokens
from entityrank.text.grammar import ENTITY_TYPES, LABELS, TAGS, Inventory

_MONTHS = Inventory(
    "january february march april may june july august september october november december "
    "jan feb mar apr - jun jul aug sep oct nov dec",
    word_hash,
)
_WEEKDAYS = Inventory("monday tuesday wednesday thursday friday saturday sunday", word_hash)
_QUARTERS = Inventory("q1 q2 q3 q4", word_hash)
_PARTICLES = Inventory("in out on off up down", word_hash)  # each beside its opposite
_NEGATIONS = Inventory("not n't no non never without except excluding", word_hash)
_SHARE_WORDS = Inventory("% percent percentage rate share", word_hash)
_RESPECTIVELY = word_hash("respectively")
_FADING = 0.85  # for each token between a word and a mention
_FAR = 1000

# Where the passage has what the question says, and where it has a rival in its place.
Contrast = tuple[Bools, Bools]


def type_fit(case: Case) -> NamedFeatures:
    """`fit` is 1 for the type wanted, a half for a phrase that holds one, and -1 for a type that cannot be right."""
    spans, wanted, structure = spans_of(case), wanted_type(case.question.text), structure_of(case)
    fits, kinds = _fits(wanted), spans.kind_at.copy()
    kinds[(kinds == 0) & (spans.tree.tags == TAGS["CD"])] = ENTITY_TYPES["CARDINAL"]
    # A bare number under a header such as `Percent` is a share.
    is_share = _in_parts(case, _SHARE_WORDS.number(spans.tokens["word"]) > 0)
    under_share = np.append(is_share[structure.label[structure.part_at]], False)
    kinds[under_share & (kinds == ENTITY_TYPES["CARDINAL"])] = ENTITY_TYPES["PERCENT"]
    is_bare = (spans.kind == 0) | (spans.kind == ENTITY_TYPES["CARDINAL"])
    whole = np.where(is_bare & (spans.length == 1), kinds[spans.first], spans.kind)
    fit = np.where(whole > 0, fits[whole], spans.greatest(fits[kinds]) * np.float32(0.5))
    fit[(whole == 0) & (fit < 0)] = -1
    return {
        "fit": fit,
        "fit_behind_best": fit.max() - fit,
        "is_typed": wanted is not ANY,
        **{f"wants_{each.name}": each is wanted for each in ANSWER_TYPES},
    }


def phrase_contrast(case: Case) -> NamedFeatures:
    """Each is above 0 where the mention's surroundings agree with the question, and below where they have a rival."""
    spans = spans_of(case)
    negations = _NEGATIONS.number(spans.tokens["word"]) > 0
    is_negated = _in_labels(case, negations) | (_nearness(spans, negations)[0] > _FADING**4)
    asks_negated = _NEGATIONS.number(case.asked["word"]).any()
    return {
        **_contrasts(case, "time", list(_times(case.asked, spans.tokens))),
        **_contrasts(case, "side", list(_sides(case.asked, spans.tokens))),
        "negated_alone": is_negated & ~asks_negated,
        "negated_too": (2 * is_negated - 1) * asks_negated,
        "respective": _respective(case),
    }


FAMILIES = (type_fit, phrase_contrast)


def phrase_support(case: Case) -> NamedFeatures:
    """The phrase model's own score; and the worst match of each class of the question's words, near and anywhere."""
    words, asks, (near, around) = words_of(case), analyze_question(case), context_matches(case)
    asked, tags = case.asked[words.places], asks.tree.tags[words.places]
    is_content, logits = arrays.is_content(asked), case.scores_of("phrases").logits
    is_name = (asked["traits"] & (arrays.CAPITAL | arrays.NUMBER) > 0) & (words.places > 0)
    # The word that names the type, as `year` does in "what year", need not be in the text.
    is_said = is_content & ~((words.places == asks.focus) & (asks.topic > 0))
    classes = {
        "names": is_name,
        "nouns": grammar.NOUN[tags] & is_said & ~is_name,
        "verbs": grammar.VERB[tags] & is_said,
        "modifiers": grammar.MODIFIER[tags] & is_said & ~is_name,
        "words": is_said,
    }
    scopes = {"near": near, "around": around, "anywhere": words.alike.max(axis=1, keepdims=True, initial=0)}
    return {
        "logit": logits,
        "all_logits": np.logaddexp.reduce(logits),
        **{
            f"{name}_{scope}": matches[own].min(axis=0, initial=1)
            for name, own in classes.items()
            for scope, matches in scopes.items()
        },
        **{f"unmatched_{scope}": (matches[is_said] < 0.6).sum(axis=0) for scope, matches in scopes.items()},
        "matched_near": (near[is_said] >= 0.75).sum(axis=0),
        "better_elsewhere": words.weights @ (scopes["anywhere"] - around).clip(0),
    }


@cache
def _fits(wanted: AnswerType) -> Floats:
    fits = np.full(len(ENTITY_TYPES.names), -(wanted is not ANY), np.float32)
    for value, names in enumerate((wanted.possible, wanted.fitting)):
        fits[[ENTITY_TYPES[name.strip("-")] for name in names.split()]] = value
    return fits


def _times(asked: Tokens, tokens: Tokens) -> Iterator[Contrast]:
    def months(words: Tokens) -> Ints:
        numbers = _MONTHS.number(words["word"])
        is_month = (numbers > 0) & ((numbers != _MONTHS["may"]) | (words["traits"] & arrays.CAPITAL > 0))
        return ((numbers - 1) % 12 + 1) * is_month

    pairs = [(each.number(asked["word"]), each.number(tokens["word"])) for each in _NUMBERED]
    for said, written in (*pairs, (months(asked), months(tokens))):
        if said.any():
            agrees = np.isin(written, said[said > 0])
            yield agrees, (written > 0) & ~agrees


_NUMBERED = (grammar.YEARS, _WEEKDAYS, _QUARTERS)


def _sides(asked: Tokens, tokens: Tokens) -> Iterator[Contrast]:
    for own, others in opposed_stems(asked):
        yield np.isin(tokens["stem"], own), np.isin(tokens["stem"], others)
    said = asked[asked["traits"] & arrays.PUNCTUATION == 0]
    particles = _PARTICLES.number(said["word"])
    for place in np.flatnonzero(particles[1:]).tolist():  # "check in" against "check-out"
        follows = np.roll(tokens["stem"] == said["stem"][place], 1)
        follows |= np.roll(follows & (tokens["traits"] & arrays.PUNCTUATION > 0), 1)
        written, own = _PARTICLES.number(tokens["word"]) * follows, particles[place + 1]
        if (rivals := written == ((own - 1) ^ 1) + 1).any():
            yield written == own, rivals


def _contrasts(case: Case, name: str, contrasts: list[Contrast]) -> NamedFeatures:
    """Of several, the one that speaks most against the mention, or else most for it."""
    spans, structure = spans_of(case), structure_of(case)
    scopes = ("label", "nearest", "left", "right", "sentence", "missing")
    values = np.zeros((len(contrasts) + 1, len(scopes), len(spans.first)), np.float32)
    heading = structure.heading[structure.part_at[spans.first]]
    for row, (agrees, rivals) in zip(values, contrasts, strict=False):
        near, rival = _nearness(spans, agrees), _nearness(spans, rivals)
        around = [
            (between(each, spans.opening, spans.closing) > 0) | _in_parts(case, each)[heading]
            for each in (agrees, rivals)
        ]
        row[0] = np.where(_in_labels(case, agrees), 1, -1 * _in_labels(case, rivals))
        row[1], row[2:4] = near.max(axis=0) - rival.max(axis=0), near - rival
        row[4], row[5] = np.where(around[0], 1, -1 * around[1]), not agrees.any()
    worst = values.min(axis=0)
    chosen = np.where(worst < 0, worst, values.max(axis=0))
    return {f"{name}_{scope}": row for scope, row in zip(scopes, chosen, strict=True)}


def _in_parts(case: Case, marked: Bools) -> Bools:
    """Whether each part holds a marked token; and a last False, which -1 finds."""
    return np.append(np.logical_or.reduceat(marked[:-1], structure_of(case).starts), False)


def _in_labels(case: Case, marked: Bools) -> Bools:
    structure, held = structure_of(case), _in_parts(case, marked)
    part = structure.part_at[spans_of(case).first]
    return held[structure.label[part]] | held[structure.key[part]]


def _nearness(spans: Spans, marked: Bools) -> Floats:
    """Two rows: how near to the left, and to the right, a marked token of each mention's sentence stands."""
    places = np.concatenate([[-_FAR], np.flatnonzero(marked), [len(marked) + _FAR]])
    left, right = places[places.searchsorted(spans.start) - 1], places[places.searchsorted(spans.end)]
    return np.array(
        [
            _FADING ** (spans.start - 1 - left) * (left >= spans.opening),
            _FADING ** (right - spans.end) * (right < spans.closing),
        ],
        np.float32,
    )


def _respective(case: Case) -> Floats:
    """In a sentence with "respectively": whether the mention and the question's words have one place in their lists."""
    spans, words = spans_of(case), words_of(case)
    agreement = np.zeros(len(spans.first), np.float32)
    for sentence in set(spans.tokens["sentence"][spans.tokens["word"] == _RESPECTIVELY].tolist()):
        own = np.flatnonzero(spans.sentence == sentence)
        places = {token: _place_in_list(spans, token) for token in range(*case.passage.bounds[sentence:][:2])}
        for weight, alike in zip(words.weights, words.alike, strict=True):
            found = {place for token, place in places.items() if place and alike[token] > 0.7}
            for mention in own if len(found) == 1 else ():
                (first, number), place = next(iter(found)), places[spans.root[mention]]
                if place and place[0] != first:
                    agreement[mention] += weight * (1 if place[1] == number else -1)
    return np.sign(agreement)


def _place_in_list(spans: Spans, token: int) -> tuple[int, int] | None:
    """The head of the first item of the list that the token is in, and how many items come before its own."""
    heads, labels = spans.tree.heads, spans.tree.labels
    for _ in range(3):
        if labels[token] == LABELS["conj"] or (labels[heads == token] == LABELS["conj"]).any():
            earlier = 0
            while labels[token] == LABELS["conj"] and heads[token] < token:
                earlier += 1 + int(
                    np.count_nonzero((heads[:token] == heads[token]) & (labels[:token] == LABELS["conj"]))
                )
                token = heads[token]
            return int(token), int(earlier)
        if not grammar.BEFORE_NOUN[labels[token]]:
            break
        token = heads[token]
    return None
