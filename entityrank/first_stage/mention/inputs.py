"""What the mention model reads: hashed contexts, match features, and the cheap templates' columns."""

from typing import Any, NamedTuple

import numpy as np

from entityrank._runtime.jit import kernel
from entityrank.candidates.case import Case, per_passage
from entityrank.features import chen2016
from entityrank.features.cloze import alignment, discourse, language_model, priors, shape
from entityrank.features.cloze import matches as matching
from entityrank.features.cloze.alignment import match_features, matches
from entityrank.features.cloze.language_model import symbol_at
from entityrank.features.cloze.references import is_speaker, references, traits_at
from entityrank.features.statistics.vocabulary import passage_terms, question_terms
from entityrank.features.template import TemplateFunction, declaration_of
from entityrank.first_stage.training import AblateInputs
from entityrank.text import arrays
from entityrank.text.arrays import (
    FIRST_WORD,
    NAME,
    RARE_WORD,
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

SLOT_ROWS = 1 << 17
EMPTY_ROW = 0  # stays zero, and stands for a feature that is missing or dropped
GATE_ROWS = 1 << 14
_PLACE = named_columns(
    "earlier_mentions earlier_in_sentence unmentioned pronoun quoted sentences_before sentences_after tokens_before "
    "tokens_after in_sentence speaks first_sentence"
)
REFERENCE_FEATURES = len(declaration_of(matching.exact_match).columns) + len(_PLACE)

_CANDIDATE_TEMPLATES = (
    matching.soft_match,
    matching.sentence_relevance,
    discourse.prominence,
    discourse.recency,
    discourse.dialogue,
    discourse.gender,
    shape.name_shape,
    shape.question_shape,
    shape.company,
    language_model.passage_cache,
    language_model.language_model,
)
CANDIDATE_FEATURES = 2 + sum(len(declaration_of(function).columns) for function in _CANDIDATE_TEMPLATES)
_OF_SENTENCES = (  # the match features behind `sentence_relevance`; the rest are behind `soft_match`
    *(alignment.IN_SENTENCE, alignment.SAME_STEM, alignment.ANY_REFERENCE),
    *(alignment.SENTENCE_BEFORE, alignment.SENTENCE_AFTER),
)

_GAP_SCALES = np.array([10, 10, 1, 1, 0.5, 1], np.float32)  # for the columns that stand in for `recency`
_CONTEXT_FEATURES = 13
_KNOWN_BESIDE, _KNOWN_FARTHER, _KNOWN_IN_PAIRS = 10_000, 3_000, 300  # rarer words are all alike there
_CLASS_TRAITS = (
    arrays.CAPITAL | arrays.NUMBER | arrays.PUNCTUATION | arrays.STOP | arrays.MARKER | arrays.SPEECH
)


class MentionInputs(NamedTuple):
    """One question. The `*_rows` are rows of the model's tables, to be summed."""

    owners: Ints  # each reference's candidate
    mentions: int  # how many of the references are mentions
    match_features: Ints
    word_weights: Floats
    gate_rows: Ints  # for each question word
    context_rows: Ints  # for each reference
    name_rows: Ints  # for each candidate
    blank_rows: Ints
    reference_features: Floats
    candidate_features: Floats


def inputs_of(case: Case, ablation: AblateInputs, from_gap: bool = True) -> MentionInputs:
    """Where the passage held the blanked sentence, `from_gap` measures places from there, and not from its ends."""
    owners, context_rows, name_rows, places = _passage_inputs(case)
    if from_gap := from_gap and case.passage.gap is not None:
        places = _places_from_gap(case, places)
    terms, found = question_terms(case), matches(case)

    def shown(template: TemplateFunction) -> Any:
        if from_gap and template is discourse.recency:
            return ablation("blank_distance", priors.blank_distance(case)[:, :-1] / _GAP_SCALES)
        return ablation(template.__name__, template(case))

    return MentionInputs(
        owners,
        len(case.mentions),
        _shown_matches(case, ablation),
        matching.word_weights(case),
        _gate_rows(case.asked, terms, case.blank, found.words, found.similarity),
        context_rows,
        name_rows,
        _blank_rows(case.asked, terms, case.blank),
        _side_by_side([ablation("exact_match", matching.exact_runs(case)), places]),
        _side_by_side(
            [
                shown(chen2016.frequency)[:, None],
                shown(chen2016.in_question)[:, None],
                *map(shown, _CANDIDATE_TEMPLATES),
            ]
        ),
    )


def _side_by_side(columns: list[Any]) -> Floats:
    _squash((features := np.concatenate(columns, axis=1, dtype=np.float32)).reshape(-1))
    return features


def _shown_matches(case: Case, ablation: AblateInputs) -> Ints:
    """The match features, less those behind a template that an ablation left out."""
    if not ablation.left_out:
        return match_features(case)
    shown = np.full(alignment.MATCH_FEATURES, ablation("soft_match", True))
    shown[list(_OF_SENTENCES)] = ablation("sentence_relevance", True)
    return match_features(case) * shown


def _places_from_gap(case: Case, places: Floats) -> Floats:
    offsets, moved = references(case)["start"] - case.passage.gap, places.copy().view(_PLACE)[:, 0]
    nearness = 4 / (1 + np.abs(offsets) / 15) * (1 - moved["unmentioned"])
    moved["sentences_before"], moved["sentences_after"] = nearness * (offsets < 0), nearness * (offsets >= 0)
    return as_matrix(moved)


@per_passage
def _passage_inputs(case: Case) -> tuple[Ints, Ints, Ints, Floats]:
    found, terms = references(case), passage_terms(case)
    return (
        np.ascontiguousarray(found["candidate"]),
        _context_rows(case.tokens, terms, case.passage.bounds, found),
        _name_rows(case.tokens, terms, case.mentions, case.size),
        as_matrix(_reference_places(case.tokens, case.passage.bounds, found, len(case.mentions), case.size)),
    )


@kernel
def _squash(values: Floats) -> None:
    """Nearly unchanged up to 1, then ever flatter, so that counts and shares suit one network."""
    one, two = np.float32(1), np.float32(2)
    for index in range(len(values)):
        values[index] = np.copysign(
            two * (np.sqrt(np.sqrt(one + two * abs(values[index]))) - one), values[index]
        )


@kernel
def _known(symbol: int, known: int) -> int:
    return symbol if symbol < FIRST_WORD + known else RARE_WORD


@kernel
def _describe_context(tokens: Tokens, terms: Terms, start: int, end: int, salt: int, rows: Ints) -> None:
    """Hash the words, word pairs and word classes within three places of a span of one sentence."""
    left, left2, left3 = symbol_at(terms, start - 1), symbol_at(terms, start - 2), symbol_at(terms, start - 3)
    right, right2, right3 = symbol_at(terms, end), symbol_at(terms, end + 1), symbol_at(terms, end + 2)
    common_left, common_right = _known(left, _KNOWN_IN_PAIRS), _known(right, _KNOWN_IN_PAIRS)
    features = (
        _known(left, _KNOWN_BESIDE),
        _known(right, _KNOWN_BESIDE),
        _known(left2, _KNOWN_FARTHER),
        _known(right2, _KNOWN_FARTHER),
        _known(left3, _KNOWN_IN_PAIRS),
        _known(right3, _KNOWN_IN_PAIRS),
        mix(common_left, common_right),
        mix(common_left, _known(left2, _KNOWN_IN_PAIRS)),
        mix(common_right, _known(right2, _KNOWN_IN_PAIRS)),
        mix(left, _known(left2, _KNOWN_FARTHER)) if left < FIRST_WORD + 30 else 0,
        mix(right, _known(right2, _KNOWN_FARTHER)) if right < FIRST_WORD + 30 else 0,
        mix(traits_at(tokens, start - 1) & _CLASS_TRAITS, traits_at(tokens, start - 2) & _CLASS_TRAITS),
        mix(traits_at(tokens, end) & _CLASS_TRAITS, traits_at(tokens, end + 1) & _CLASS_TRAITS),
    )
    for number, feature in enumerate(features):
        rows[number] = mix(salt + number, feature) % SLOT_ROWS


@kernel
def _context_rows(tokens: Tokens, terms: Terms, bounds: Ints, references: Mentions) -> Ints:
    rows = np.zeros((len(references), _CONTEXT_FEATURES), np.int32)
    for number, reference in enumerate(references):
        if reference.sentence >= 0:
            first, last = bounds[reference.sentence], bounds[reference.sentence + 1]
            _describe_context(
                tokens[first:last],
                terms[first:last],
                reference.start - first,
                reference.end - first,
                0,
                rows[number],
            )
    return rows


@kernel
def _blank_rows(asked: Tokens, terms: Terms, blank: int) -> Ints:
    """The blank's context as if it were a mention's; the same again in rows of its own; and nearby content words."""
    rows = np.empty(2 * _CONTEXT_FEATURES + len(asked), np.int32)
    _describe_context(asked, terms, blank, blank + 1, 0, rows)
    _describe_context(asked, terms, blank, blank + 1, 100, rows[_CONTEXT_FEATURES:])
    count = 2 * _CONTEXT_FEATURES
    for index in range(max(blank - 8, 0), min(blank + 9, len(asked))):
        if not asked[index].traits & arrays.PUNCTUATION:
            rows[count] = mix(200 + (index < blank), _known(terms[index].symbol, _KNOWN_FARTHER)) % SLOT_ROWS
            count += 1
    return rows[:count].copy()


@kernel
def _name_rows(tokens: Tokens, terms: Terms, mentions: Mentions, size: int) -> Ints:
    rows = np.zeros((size, 2), np.int32)
    for mention in mentions:
        last = mention.end - 1
        word, flags = _known(terms[last].symbol, _KNOWN_FARTHER), tokens[last].traits & _CLASS_TRAITS
        rows[mention.candidate, 0] = mix(300, word) % SLOT_ROWS
        rows[mention.candidate, 1] = mix(301, flags) % SLOT_ROWS
    return rows


@kernel
def _gate_rows(asked: Tokens, terms: Terms, blank: int, words: Ints, similarity: Floats) -> Ints:
    uses = np.zeros(len(asked), np.int64)
    for match, word in enumerate(words):
        uses[word] += similarity[match] == 1
    rows = np.empty((len(asked), 4), np.int32)
    names_between = np.zeros(len(asked), np.int64)
    for index in range(blank + 2, len(asked)):
        names_between[index] = names_between[index - 1] + (terms[index - 1].symbol == NAME)
    for index in range(blank - 2, -1, -1):
        names_between[index] = names_between[index + 1] + (terms[index + 1].symbol == NAME)
    for index, token in enumerate(asked):
        kind = token.traits & _CLASS_TRAITS
        features = (
            _known(terms[index].symbol, _KNOWN_FARTHER),
            mix(kind, min(max(index - blank, -8), 8)),
            mix(kind, int(2 * np.log2(1 + uses[index]))),
            mix(int(terms[index].idf), min(names_between[index], 2)),
        )
        for number, feature in enumerate(features):
            rows[index, number] = mix(number, feature) % GATE_ROWS
    return rows


@kernel
def _reference_places(
    tokens: Tokens, bounds: Ints, references: Mentions, mentions: int, size: int
) -> Records:
    features = np.zeros(len(references), _PLACE)
    earlier, crowd = np.zeros(size, np.float32), np.zeros(len(bounds), np.float32)
    for number, at in enumerate(references[:mentions]):
        features[number].earlier_mentions, features[number].earlier_in_sentence = (
            earlier[at.candidate],
            crowd[at.sentence],
        )
        earlier[at.candidate] += 1
        crowd[at.sentence] += 1
    for number, at in enumerate(references):
        row = features[number]
        if at.sentence < 0:
            row.unmentioned = 1
            continue
        row.pronoun, row.quoted = number >= mentions, (tokens[at.start].traits & arrays.QUOTED) != 0
        row.sentences_before, row.sentences_after = at.sentence / 2, (len(bounds) - 2 - at.sentence) / 2
        row.tokens_before, row.tokens_after = (
            (at.start - bounds[at.sentence]) / 4,
            (bounds[at.sentence + 1] - at.end) / 4,
        )
        row.in_sentence, row.speaks, row.first_sentence = (
            crowd[at.sentence],
            is_speaker(tokens, at.start, at.end),
            at.sentence == 0,
        )
    return features
