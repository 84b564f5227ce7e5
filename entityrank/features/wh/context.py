"""Features of a mention in a document: its labels, row and headings; and its type against the question."""

from functools import lru_cache

import numpy as np

from entityrank._runtime.hashes import word_hash
from entityrank.candidates.case import Case, per_question
from entityrank.candidates.word_matches import Surroundings, greatest_in_runs
from entityrank.features.statistics.vocabulary import Vocabulary, passage_terms, question_terms
from entityrank.features.statistics.word_vectors import WordVectors
from entityrank.features.wh.features import NamedFeatures, is_year, question_vector
from entityrank.features.wh.matches import passage_vectors, words_of
from entityrank.features.wh.question import analyze_question
from entityrank.features.wh.spans import between, spans_of
from entityrank.text import arrays, grammar
from entityrank.text.arrays import FIRST_WORD, Bools, Floats, Ints, is_content, spellings
from entityrank.text.structure import Role, Structure

_FOUND = 0.5  # the likeness at which a word counts as present
_AXES = 10  # of a word's vector, which the network sees
_FADING = 0.96  # for each token between a word and a mention, over the ends of sentences too


def structure_of(case: Case) -> Structure:
    return words_of(case).passage.structure


def phrase_context(case: Case) -> NamedFeatures:
    """A part's `cover` is the share of the question that it holds, and its `precision` the share of it asked."""
    words, spans, structure = words_of(case), spans_of(case), structure_of(case)
    surroundings = _surroundings(case)
    weights, part = surroundings.weights, structure.part_at[spans.first]
    parts, paragraph = greatest_in_runs(words.alike, structure.starts), structure.paragraph[part]
    edges = np.append(structure.starts, len(case.tokens))
    counted = is_content(spans.tokens) | (
        passage_terms(case)["idf"].take(np.arange(len(spans.tokens)), mode="clip") > 5
    )
    asked, sizes = words.alike.max(axis=0, initial=0) * counted, between(counted, edges[:-1], edges[1:])
    cover, precision = weights @ parts, np.append(between(asked, edges[:-1], edges[1:]) / sizes.clip(1), 0)
    odd_numbers = np.append(
        between((spans.traits & arrays.NUMBER > 0) & (asked < 1), edges[:-1], edges[1:]), 0
    )
    meaning = _meanings(case, structure.starts)
    label, key, heading, section = (
        of[part] for of in (structure.label, structure.key, structure.heading, structure.section)
    )
    is_cell = structure.role[part] >= Role.LABEL
    near, total = context_matches(case)
    best_label = np.zeros(len(structure.paragraph_starts))
    np.maximum.at(best_label, structure.paragraph, cover[:-1] * (structure.role == Role.LABEL))
    is_name = (case.asked["traits"][words.places] & (arrays.CAPITAL | arrays.NUMBER) > 0) & (words.places > 0)
    is_number = case.asked["traits"][words.places] & arrays.NUMBER > 0
    other_years = np.add.reduceat(is_year(case) & (asked < 1), case.passage.bounds[:-1], dtype=np.int64)
    paragraphs, relevance = (
        weights @ greatest_in_runs(words.alike, structure.paragraph_starts),
        surroundings.relevance,
    )
    compared = {
        "total": weights @ total,
        "names": (weights * is_name) @ total,
        "common_words": (weights * ~is_name) @ total,
        "relevance": relevance[spans.sentence],
        "label_precision": precision[label],
        "key_precision": precision[key],
        "key_cover": cover[key],
        "heading_cover": cover[heading],
        "meaning": _meanings(case, case.passage.bounds[:-1])[spans.sentence],
        "label_meaning": meaning[label],
        "key_meaning": meaning[key],
    }
    return {
        **compared,
        **{f"{name}_behind_best": values.max() - values for name, values in compared.items()},
        "near": weights @ near,
        "numbers_missing": is_number @ (1 - total),
        "other_years": other_years[spans.sentence].clip(0, 2) * is_number.any(),
        "words_found": np.log1p((total > _FOUND).sum(axis=0)),
        "best_word": (weights[:, None] * near).max(axis=0, initial=0),
        "findable": (weights * words.alike.max(axis=1)).sum(),
        "missing": (weights[:, None] * (1 - total)).max(axis=0, initial=0),
        "label_cover": cover[label],
        "label_behind_row": best_label[paragraph] - cover[label],
        "label_focus": (words.places == analyze_question(case).focus) @ parts[:, label],
        "label_odd_numbers": odd_numbers[label].clip(0, 3),
        "key_odd_numbers": odd_numbers[key].clip(0, 3),
        "heading_precision": precision[heading],
        "heading_meaning": meaning[heading],
        "heading_adjoins": heading == structure.part_at[spans.opening] - 1,
        "section_cover": cover[section],
        "part_cover": cover[part],
        "part_length": np.log1p(sizes[part]),
        "paragraph_cover": paragraphs[paragraph],
        "paragraph_before": paragraphs[paragraph - 1],
        "paragraph_after": paragraphs[paragraph + 1],
        "far_left": weights @ _fading(words.alike)[:, spans.start - 1],
        "far_right": weights @ _fading(words.alike[:, ::-1])[:, -1 - spans.end],
        "column": np.log1p(structure.column[part]),
        "unsaid_before": between(counted, edges[part], spans.start).clip(0, 3) * is_cell,
        "unsaid_after": between(counted, np.minimum(spans.end, edges[part + 1]), edges[part + 1]).clip(0, 3)
        * is_cell,
        "opens_paragraph": spans.opening == structure.paragraph_starts[paragraph],
        "from_start": np.log1p(spans.sentence),
        "sentences": np.log(len(case.passage.bounds)),
    }


@per_question
def context_matches(case: Case) -> tuple[Floats, Floats]:
    """For each word and mention: its match in the sentence or labels; and in the wider context, which counts less."""
    words, spans, structure = words_of(case), spans_of(case), structure_of(case)
    part, parts = structure.part_at[spans.first], greatest_in_runs(words.alike, structure.starts)
    label, key, heading, section = (
        parts[:, of[part]] for of in (structure.label, structure.key, structure.heading, structure.section)
    )
    # A cell is not matched by its neighbours' labels, although they share its sentence.
    in_labels = np.append(structure.role[structure.part_at] == Role.LABEL, False)
    unlabelled = greatest_in_runs(words.alike * ~in_labels, case.passage.bounds[:-1])[:, spans.sentence]
    near = np.maximum(unlabelled, np.maximum(label, key))
    in_row = (structure.key[part] >= 0) & (structure.role[part] >= Role.LABEL)
    around = _surroundings(case).around[:, spans.sentence] * ~in_row
    return near, np.maximum(np.maximum(near, around), 0.75 * np.maximum(heading, section))


@per_question
def _surroundings(case: Case) -> Surroundings:
    return Surroundings.of(words_of(case), structure_of(case), case.passage.bounds)


def value_type(case: Case) -> NamedFeatures:
    spans, asks, vectors = spans_of(case), analyze_question(case), passage_vectors(case)
    unit = case.component(WordVectors).unit
    asked = unit[question_terms(case)["term"]]
    terms, types = _type_words(case.component(Vocabulary))
    focus = question_vector(case, asks.focus)
    wanted = (types * (asked @ unit[terms].T).max(axis=0)).max(axis=1, initial=0)
    focused = (types * (unit[terms] @ focus)).max(axis=1, initial=0)
    like_question = np.append(0, _like_question(case))  # after a place for -1
    said = spellings(case.question.text, case.asked[words_of(case).places])
    acronyms = {word for word in said if word.isupper() and len(word) > 1}
    names = (case.candidates[number].name for number in spans.candidate)
    return {
        "wanted": wanted[spans.kind],
        "wanted_behind_best": wanted.max() - wanted[spans.kind],
        "root_wanted": wanted[spans.kind_at[spans.root]],
        "focused": focused[spans.kind],
        "focused_behind_best": focused.max() - focused[spans.kind],
        "spells_acronym": [_initials(name) & acronyms != set() for name in names] if acronyms else 0,
        "like_question_left": between(
            like_question, np.maximum(spans.start - 4, spans.opening) + 1, spans.start + 1
        ),
        "like_question_right": between(
            like_question, spans.end + 1, np.minimum(spans.end + 4, spans.closing) + 1
        ),
        "governor_like_verb": vectors[spans.governor] @ question_vector(case, asks.verb),
        "governor_like_question": like_question[spans.governor + 1],
        **{f"root_axis_{axis}": vectors[spans.root, axis] for axis in range(_AXES)},
        **{f"focus_axis_{axis}": focus[axis] for axis in range(_AXES)},
    }


FAMILIES = (phrase_context, value_type)


@per_question
def _like_question(case: Case) -> Floats:
    """Each token's cosine with the question."""
    words = words_of(case)
    gist = words.weights @ case.component(WordVectors).unit[question_terms(case)["term"][words.places]]
    return passage_vectors(case) @ (gist / max(np.linalg.norm(gist), np.float32(1e-6)))


def _meanings(case: Case, starts: Ints) -> Floats:
    """About the cosine of the question with the words of each run of tokens; and a last 0."""
    weights = passage_terms(case)["idf"] * is_content(case.tokens)
    lengths = np.sqrt(np.add.reduceat(weights**2, starts)).clip(1e-6)
    return np.append(np.add.reduceat(weights * _like_question(case)[:-1], starts) / lengths, 0)


def _fading(alike: Floats) -> Floats:
    """For each word and token, how near behind it the word last stood."""
    places = np.arange(alike.shape[1])
    latest = np.maximum.accumulate(np.where(alike > _FOUND, places, -1000), axis=1)
    return np.exp((places - latest) * np.float32(np.log(_FADING)), dtype=np.float32)


def _initials(name: str) -> set[str]:
    words = name.replace("-", " ").split()
    return {
        "".join(word[0] for word in words).upper(),
        "".join(word[0] for word in words if word[0].isupper()),
    }


@lru_cache(maxsize=4)
def _type_words(vocabulary: Vocabulary) -> tuple[Ints, Bools]:
    """The terms of the words that ask for a type; and for each entity type, which of them ask for it."""
    names = grammar.ENTITY_TYPES.names
    hashes = [list(map(word_hash, grammar.TYPE_WORDS.get(name, "").split())) for name in names]
    types = np.array([np.isin(vocabulary.words, own) for own in hashes])
    return FIRST_WORD + np.flatnonzero(types.any(axis=0)), types[:, types.any(axis=0)]
