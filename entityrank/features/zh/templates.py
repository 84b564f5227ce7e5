"""The columns for plain questions in Chinese, each at the mention that the phrase model likes best."""

from functools import partial

from entityrank.candidates.case import Case
from entityrank.features.template import template
from entityrank.features.wh.templates import SCORE_COLUMNS, at_best_mention
from entityrank.features.zh import features, symbols
from entityrank.text.arrays import Floats, as_matrix


@template(SCORE_COLUMNS, needs=["zh-phrases"])
def zh_phrase_model(case: Case) -> Floats:
    """As `phrase_model`."""
    return as_matrix(case.scores_of("zh-phrases").columns)


_family = partial(at_best_mention, "zh-phrases", __name__)
zh_classes = _family(symbols.zh_classes, " ".join(symbols.CLASSES))
zh_nearness = _family(
    features.zh_nearness,
    "left_next_all right_next_all left_next_before right_next_after left_near_rare right_near_rare left_near_focus "
    "right_near_focus left_near_predicate right_near_predicate left_far_rare right_far_rare near_behind_best_new "
    "far_behind_best_rare far_rare inside_all inside_focus only_inside asked_share",
)
zh_alignment = _family(
    features.zh_alignment,
    "before_left before_left_run after_right after_right_run past_focus_right after_left before_right in_place "
    "in_place_behind_best run_left run_right cuts_run_left cuts_run_right ends_as_focus",
)
zh_sentence = _family(
    features.zh_sentence,
    "own_rare own_new behind_best_rare behind_best_new clause_new previous_clause_new ahead_of_second in_passage",
)
zh_shape = _family(
    features.zh_shape,
    "characters comma pause verbs names dates numbers first_idf last_idf from_clause to_clause to_closing roots "
    "left_out_left left_out_right",
)
