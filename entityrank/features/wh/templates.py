"""The columns for plain questions. A candidate's are those of the mention that the phrase model likes best."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from entityrank.candidates.case import Case
from entityrank.features.template import SentenceChoice, TemplateFunction, template
from entityrank.features.wh import conflicts, context, features, symbols
from entityrank.features.wh.spans import mentioned_sentences, spans_of
from entityrank.text.arrays import Floats, Ints, Records, as_matrix, named_columns

SCORE_COLUMNS = named_columns("log_probability best_mention overlap same_start same_end same_root sentence")
_LEAST_CHANCE = 1e-20


class PhraseScores(NamedTuple):
    """What a phrase model leaves on a case."""

    chances: Floats  # of each mention
    mentioned: Ints  # the candidates that have a mention
    best: Ints  # the likeliest mention of each of those
    columns: Records  # for each candidate
    logits: Floats  # of each mention

    @classmethod
    def of(cls, logits: Floats, case: Case) -> "PhraseScores":
        chances = softmax(logits) if len(logits) else logits
        order = np.argsort(-chances, kind="stable")
        mentioned, firsts = np.unique(case.mentions["candidate"][order], return_index=True)
        scores = cls(chances, mentioned, order[firsts], np.zeros(case.size, SCORE_COLUMNS), logits)
        if len(logits):
            scores._sum_by_candidate(case)
        for name in ("log_probability", "best_mention"):
            scores.columns[name] = np.log(scores.columns[name].clip(_LEAST_CHANCE))
        return scores

    def _sum_by_candidate(self, case: Case) -> None:
        (chances, mentioned, best, columns, _), spans = self, spans_of(case)
        shared = np.minimum(spans.end[best, None], spans.end) - np.maximum(
            spans.first[best, None], spans.first
        )
        columns["log_probability"] = np.bincount(spans.candidate, chances, case.size)
        columns["best_mention"][mentioned] = chances[best]
        columns["overlap"][mentioned] = (
            2 * shared.clip(0) / (spans.length[best, None] + spans.length) @ chances
        )
        places = {
            "same_start": spans.first,
            "same_end": spans.end,
            "same_root": spans.root,
            "sentence": spans.sentence,
        }
        for name, at in places.items():
            columns[name][mentioned] = np.bincount(at, chances)[at[best]]


@template(SCORE_COLUMNS, needs=["phrases"], parses=mentioned_sentences)
def phrase_model(case: Case) -> Floats:
    """The candidate's log-probability and its best mention's; then the probability of spans like that mention.

    `overlap` is its expected F1 in words, and the rest sum over the spans that share an edge, head or sentence.
    """
    return as_matrix(case.scores_of("phrases").columns)


def at_best_mention(
    network: str,
    module: str,
    family: Callable[[Case], features.NamedFeatures],
    shown: str,
    classes: Sequence[str] = (),
    parses: SentenceChoice | None = None,
) -> TemplateFunction:
    """The template that shows the trees some of a family's features, and some of `wh.symbols`' classes.

    Give it the family's name in `module`, where pickle looks for it.
    """
    names = shown.split()

    @template([*classes, *names], needs=[network], parses=parses)
    def columns_of(case: Case) -> Floats:
        columns = np.zeros((case.size, len(classes) + len(names)), np.float32)
        if len(case.mentions):
            scores, (known, table) = case.scores_of(network), features.table_of(family)(case)
            numbered = [symbols.classes_of(case)[each] for each in classes]
            columns[scores.mentioned] = np.vstack([*numbered, table[list(map(known.index, names))]]).T[
                scores.best
            ]
        return columns

    columns_of.__module__, columns_of.__name__, columns_of.__qualname__ = (
        module,
        family.__name__,
        family.__name__,
    )
    return columns_of


_family = partial(at_best_mention, "phrases", __name__, parses=mentioned_sentences)
answer_type = _family(
    features.answer_type,
    "fits root_fits holds_fitting fitting_in_sentence root_like_focus word_like_focus previous_like_focus "
    "following_like_focus root_is_focus root_like_question root_like_topic plural_focus offers_choice",
    (*symbols.QUESTION_CLASSES, *symbols.TYPE_CLASSES),
)
phrase_shape = _family(
    features.phrase_shape,
    "length capitals numbers has_year commas conjunctions verbs prepositions quoted entities cuts_entity_left "
    "cuts_entity_right root_idf first_idf greatest_idf root_uses mentions from_opening to_closing",
)
phrase_sentence = _family(
    features.phrase_sentence,
    "soft exact behind_best ahead_of_second rare_words rare_behind_best pairs pairs_behind_best rest_before "
    "rest_after in_passage verb verb_elsewhere names_elsewhere length question_words",
)
phrase_match = _family(
    features.phrase_match,
    "all_left all_right all_inside all_just_left all_just_right all_near_left all_near_right all_aligned "
    "all_unbroken all_tree_near all_above all_same_step all_same_path verb_just_left verb_just_right verb_tree_near "
    "focus_just_left focus_just_right focus_tree_near nearest_tree_near names_tree_near before_near_left "
    "after_near_right nearness_behind_best asked_share news_to_left news_to_right run_left run_right",
)
phrase_syntax = _family(
    features.phrase_syntax,
    "depth roots left_out_left left_out_right cuts_list governor_asked asked_under_governor same_role "
    "same_governor governor_distance",
    symbols.SYNTAX_CLASSES,
)
phrase_context = _family(
    context.phrase_context,
    "total total_behind_best common_words common_words_behind_best names_behind_best relevance_behind_best near "
    "meaning meaning_behind_best label_cover label_precision label_behind_row label_meaning key_cover key_precision "
    "key_precision_behind_best heading_cover section_cover paragraph_before far_left far_right column unsaid_before "
    "unsaid_after missing",
    symbols.CONTEXT_CLASSES,
)
value_type = _family(
    context.value_type, "wanted wanted_behind_best focused focused_behind_best spells_acronym"
)
type_fit = _family(conflicts.type_fit, "fit fit_behind_best is_typed")
phrase_contrast = _family(
    conflicts.phrase_contrast,
    "time_label time_nearest time_sentence time_missing side_label side_nearest side_sentence "
    "negated_alone respective",
)
phrase_support = _family(
    conflicts.phrase_support,
    "logit all_logits names_near names_around names_anywhere nouns_near nouns_around nouns_anywhere verbs_near "
    "verbs_anywhere modifiers_near modifiers_anywhere words_near words_around words_anywhere unmatched_near "
    "unmatched_around unmatched_anywhere matched_near better_elsewhere",
)
