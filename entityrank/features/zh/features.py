"""What is measured of each mention, in families. Each gives its features by name."""

from typing import NamedTuple

import numpy as np

from entityrank._runtime.jit import kernel
from entityrank.candidates.case import Case, per_question
from entityrank.candidates.chinese import GROUPS, CharacterMatches
from entityrank.features.statistics.vocabulary import Vocabulary, passage_terms
from entityrank.features.wh.features import NamedFeatures
from entityrank.features.wh.spans import mentioned_sentences, spans_of
from entityrank.text.arrays import Bools, Floats, Ints
from entityrank.text.chinese import (
    LABELS,
    MARKS,
    TAGS,
    ChineseQuestion,
    analyze_question,
    ends_clause,
    marks_of,
)

_REACHES = {"next": 0.55, "near": 0.9, "far": 0.985}  # the share of a match that lasts past a character,
_PAST_CLAUSE, _PAST_SENTENCE = 0.75, 0.4  # and past a mark that ends one of these
_MISMATCH, _SKIP = 0.5, 0.3  # what each costs an alignment


class ChineseCase(NamedTuple):
    """`start` and `end` are each mention's characters. The rest has an entry for each token, and one for none."""

    asked: ChineseQuestion
    matches: CharacterMatches
    start: Ints
    end: Ints
    marks: Ints
    tags: Ints
    labels: Ints
    clause: Ints


@per_question
def chinese_case(case: Case) -> ChineseCase:
    passage, spans, arcs = case.passage, spans_of(case), case.passage_arcs(mentioned_sentences(case))
    asked = analyze_question(case.question.text, passage.tokenized, passage.language)
    marks = marks_of(passage.text, case.tokens)
    opens_clause = np.append(True, ends_clause(marks)[:-1] | (np.diff(case.tokens["sentence"]) > 0))
    return ChineseCase(
        asked,
        CharacterMatches.of(asked, passage.text, case.tokens, passage.bounds, case.component(Vocabulary)),
        case.tokens["start"][spans.start],
        case.tokens["end"][spans.last],
        np.append(marks, 0),
        np.append(TAGS.number(arcs["tag"]), 0),
        np.append(LABELS.number(arcs["label"]), 0),
        opens_clause.cumsum() - 1,
    )


def _by_group(prefix: str, shares: Floats, groups: tuple[str, ...] = GROUPS) -> NamedFeatures:
    return {f"{prefix}_{group}": shares[:, GROUPS.index(group)] for group in groups}


def zh_nearness(case: Case) -> NamedFeatures:
    """How much of each group of the question's characters stands to the left, to the right and inside."""
    _, (_, strength, _, weights), start, end, marks, *_ = chinese_case(case)
    barriers = np.ones(len(strength), np.float32)
    barriers[case.tokens["start"][ends_clause(marks[:-1])]] = _PAST_CLAUSE
    barriers[case.tokens["end"][case.passage.bounds[1:] - 1] - 1] = _PAST_SENTENCE
    named: NamedFeatures = {}
    for reach, kept in _REACHES.items():
        left = _fading(strength, barriers * np.float32(kept))[start]
        right = _fading(strength[::-1].copy(), barriers[::-1] * np.float32(kept))[len(strength) - end]
        either = np.maximum(left, right) @ weights
        named |= _by_group(f"left_{reach}", left @ weights) | _by_group(f"right_{reach}", right @ weights)
        named |= _by_group(reach, either, GROUPS[:3])
        named |= _by_group(f"{reach}_behind_best", either - either.max(axis=0), GROUPS[1:3])
    counts = np.vstack([np.zeros(strength.shape[1]), (strength == 1).cumsum(axis=0)])
    inside, matched = counts[end] > counts[start], np.append(0, strength.max(axis=1).cumsum())
    return (
        named
        | _by_group("inside", inside @ weights)
        | {
            "only_inside": (inside & (np.maximum(left, right) < 0.3)) @ weights[:, 0],
            "asked_share": (matched[end] - matched[start]) / (end - start),
            "first_asked": strength.max(axis=1)[start],
            "last_asked": strength.max(axis=1)[end - 1],
        }
    )


def zh_alignment(case: Case) -> NamedFeatures:
    """How well the words on either side of the question word fit either side of the mention."""
    asked, (equal, *_), start, end, *_ = chinese_case(case)
    parts = {
        "before": slice(asked.gap[0]),
        "after": slice(asked.gap[1], None),
        "past_focus": slice(max(asked.gap[1], asked.focus[1]), None),
    }
    named: NamedFeatures = {}
    back_start, back_end = len(equal) - start, len(equal) - end
    for name, part in parts.items():
        forward, backward = equal[:, part].copy(), equal[::-1, part][:, ::-1].copy()
        for side, table, at in (("left", forward, start), ("right", backward, back_end)):
            score, size = _aligned(table)[at], max(table.shape[1], 1)
            named[f"{name}_{side}"], named[f"{name}_{side}_share"] = np.log1p(score), score / size
            named[f"{name}_{side}_run"] = np.log1p(_runs(table)[at, -1])
        named[f"{name}_length"] = np.log1p(forward.shape[1])
    in_place = named["before_left"] + np.maximum(named["after_right"], named["past_focus_right"])
    swapped = named["after_left"] + named["before_right"]
    ending, starting = _runs(equal), _runs(equal[::-1, ::-1].copy())
    crossing = np.where((ending > 0) & (starting[::-1, ::-1] > 0), ending + starting[::-1, ::-1], 0).max(
        axis=1
    )
    longest_ending, longest_starting = ending.max(axis=1), starting.max(axis=1)
    return named | {
        "in_place": in_place,
        "in_place_behind_best": in_place - in_place.max(),
        "swapped_behind_best": swapped - swapped.max(),
        "run_left": np.log1p(longest_ending[start]),
        "run_right": np.log1p(longest_starting[back_end]),
        "run_first": np.log1p(longest_starting[back_start]),
        "run_last": np.log1p(longest_ending[end]),
        "cuts_run_left": np.log1p(crossing[start]),
        "cuts_run_right": np.log1p(crossing[end]),
        "ends_as_focus": ending[end, asked.focus[1]].clip(max=2),
        "ends_in_focus": equal[end - 1, slice(*asked.focus)].any(axis=1),
        "ends_as_gap": ending[end, asked.after[1]].clip(max=2),
    }


def zh_sentence(case: Case) -> NamedFeatures:
    """How much of the question the mention's sentence and clauses hold, and those beside them."""
    reading, spans = chinese_case(case), spans_of(case)
    _, strength, sentences, weights = reading.matches
    clause_starts = case.tokens["start"][np.flatnonzero(np.diff(reading.clause, prepend=-1))]
    first, last = reading.clause[spans.start], reading.clause[spans.last]
    # The last row, of zeros, is for what lies before the first and after the last.
    by_sentence, by_clause = (
        np.vstack([each @ weights, np.zeros(len(GROUPS))])
        for each in (sentences, np.maximum.reduceat(strength, clause_starts))
    )
    some, sentence = ("rare", "new", "focus", "predicate"), spans.sentence
    rare = by_sentence[:, GROUPS.index("rare")]
    return {
        **_by_group("own", by_sentence[sentence]),
        **_by_group("behind_best", (by_sentence - by_sentence.max(axis=0))[sentence]),
        **_by_group("previous", by_sentence[sentence - 1], some),
        **_by_group("following", by_sentence[sentence + 1], some[:2]),
        **_by_group("clause", by_clause[first], some),
        **_by_group("clause_behind_best", (by_clause - by_clause.max(axis=0))[first], some[:2]),
        **_by_group("previous_clause", by_clause[first - 1], some),
        **_by_group("last_clause", by_clause[last], some[:2]),
        **_by_group("following_clause", by_clause[last + 1], some[:2]),
        "ahead_of_second": rare[sentence] - np.sort(rare)[-2],
        "in_passage": sentences.max(axis=0) @ weights[:, GROUPS.index("rare")],
        "about_subject": (weights[:, GROUPS.index("new")] == 0) @ weights[:, GROUPS.index("all")],
        "number": np.log1p(sentence),
        "length": np.log(spans.closing - spans.opening),
    }


def zh_shape(case: Case) -> NamedFeatures:
    """What the mention is made of, and how it lies in its clause and its parse."""
    reading, spans = chinese_case(case), spans_of(case)
    marks, tags, clause, heads = reading.marks, reading.tags, reading.clause, spans.tree.heads
    idf = np.append(passage_terms(case)["idf"], 0)
    # The words whose heads lie outside: one for a phrase, and more for a stretch that cuts across phrases.
    places = (spans.start[:, None] + np.arange(spans.length.max())).clip(max=len(heads) - 1)
    leaves = (
        (heads[places] < spans.start[:, None])
        | (heads[places] >= spans.end[:, None])
        | (heads[places] == places)
    )
    counted = {
        name: marks == MARKS[name]
        for name in ("comma", "semicolon", "pause", "conjunction", "opening_bracket", "opening_quote")
    }
    counted["verbs"] = TAGS.among("VV VC VE")[tags]
    counted["particles"] = TAGS.among("DEG DEC")[tags]
    shares = {
        "names": tags == TAGS["NR"],
        "dates": (tags == TAGS["NT"]) | (marks == MARKS["year"]) | (marks == MARKS["date"]),
        "numbers": (marks == MARKS["number"]) | (marks == MARKS["numeral"]),
        "latin": marks == MARKS["latin"],
    }
    return {
        "characters": np.log(reading.end - reading.start),
        "words": np.log(spans.length),
        **{name: np.log1p(spans.total(flags)) for name, flags in counted.items()},
        **{name: spans.total(flags) / spans.length for name, flags in shares.items()},
        "first_idf": idf[spans.start],
        "last_idf": idf[spans.last],
        "previous_idf": idf[spans.previous],
        "following_idf": idf[spans.following],
        "greatest_idf": spans.greatest(idf),
        "from_clause": np.log1p(spans.start - clause.searchsorted(clause[spans.start])),
        "to_clause": np.log1p(clause.searchsorted(clause[spans.last], "right") - spans.end),
        "from_opening": np.log1p(spans.start - spans.opening),
        "to_closing": np.log1p(spans.closing - spans.end),
        "roots": np.log1p((leaves & (places < spans.end[:, None])).sum(axis=1)),
        "left_out_left": np.log1p((spans.start - spans.tree.left[spans.root]).clip(0)),
        "left_out_right": np.log1p((spans.tree.right[spans.root] - spans.end).clip(0)),
        "depth": np.log1p(spans.tree.depths[spans.root]),
        "mentions": np.log1p(np.bincount(spans.candidate))[spans.candidate],
    }


FAMILIES = (zh_nearness, zh_alignment, zh_sentence, zh_shape)


@kernel
def _fading(strength: Floats, kept: Floats) -> Floats:
    """Before each character, and after the last: the strongest earlier match of each of the question's, faded.

    `kept` is the share of a match that lasts past each character.
    """
    faded = np.zeros((len(strength) + 1, strength.shape[1]), np.float32)
    for place in range(len(strength)):
        for asked in range(strength.shape[1]):
            earlier = faded[place, asked] * kept[place]
            faded[place + 1, asked] = max(strength[place, asked], earlier if earlier > 1e-4 else 0)
    return faded


@kernel
def _aligned(equal: Bools) -> Floats:
    """Before each character, and after the last: the best Smith-Waterman alignment that ends both texts there."""
    scores, row = np.zeros(len(equal) + 1, np.float32), np.zeros(equal.shape[1] + 1)
    for place in range(len(equal)):
        diagonal = 0.0
        for asked in range(equal.shape[1]):
            paired = diagonal + (1 if equal[place, asked] else -_MISMATCH)
            diagonal = row[asked + 1]
            row[asked + 1] = max(0.0, paired, diagonal - _SKIP, row[asked] - _SKIP)
        scores[place + 1] = row[-1]
    return scores


@kernel
def _runs(equal: Bools) -> Ints:
    """For each place of the passage and of the question, how many characters before both are the same."""
    lengths = np.zeros((len(equal) + 1, equal.shape[1] + 1), np.int32)
    for place in range(len(equal)):
        for asked in range(equal.shape[1]):
            if equal[place, asked]:
                lengths[place + 1, asked + 1] = lengths[place, asked] + 1
    return lengths
