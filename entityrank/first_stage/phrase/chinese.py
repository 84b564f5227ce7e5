"""The phrase model on Chinese features: the component, its stage, and its columns."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from entityrank._runtime.hashes import word_hash
from entityrank.candidates.case import Case, per_question
from entityrank.features.stage import Shortlist
from entityrank.features.statistics.vocabulary import Vocabulary
from entityrank.features.template import TemplateFunction, template
from entityrank.features.wh.features import NamedFeatures
from entityrank.features.wh.symbols import CLASS_SLOTS
from entityrank.features.zh import features, symbols
from entityrank.first_stage.phrase.model import PhraseModel, table_of
from entityrank.first_stage.phrase.network import CROSS_BITS, PhraseInputs
from entityrank.first_stage.phrase.stage import VERDICT, Choice, choice_by, verdicts_by
from entityrank.text.arrays import Floats, Ints, Records, as_matrix

_ODD = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True, eq=False)
class ChinesePhraseModel(PhraseModel):
    name = "zh-phrases"
    needs = (Vocabulary,)
    parses = None  # the finder has parsed its sentences, and the question needs no parse

    @staticmethod
    def inputs_of(case: Case) -> PhraseInputs:
        rows = [
            table_of(family)(case)[1] * (family.__name__ not in case._hidden) for family in features.FAMILIES
        ]
        classes = np.array(list(symbols.classes_of(case).values())).T * ("zh_classes" not in case._hidden)
        return PhraseInputs.without_words(
            np.concatenate(rows).T,
            classes + CLASS_SLOTS * np.arange(len(symbols.CLASSES)),
            _cross_slots(case),
        )


def _cross_slots(case: Case) -> Ints:
    values = {
        name: np.array(each, np.int64, ndmin=1).view(np.uint64)
        for name, each in symbols.symbols_of(case).items()
    }
    keys = np.empty((len(symbols.CROSSES), len(case.mentions)), np.uint64)
    keys[:] = _SALTS[:, None]
    for row, parts in zip(keys, symbols.CROSSES, strict=True):
        for part in parts:
            row[:] = (row ^ (row >> np.uint64(29)) ^ values[part]) * _ODD
    return (keys >> np.uint64(64 - CROSS_BITS)).T


_SALTS = np.array([word_hash("+".join(parts)) for parts in symbols.CROSSES], np.uint64)


@per_question
def _choice(case: Case) -> Choice:
    return choice_by(ChinesePhraseModel, case)


@per_question
def _verdicts(case: Case) -> Records:
    return verdicts_by(_choice, case)


class ChinesePhraseStage(Shortlist):
    name = "zh_phrase_model"
    needs = (ChinesePhraseModel,)

    def log_probabilities(self, case: Case) -> Floats:
        return _verdicts(case)["log_probability"]


@template(VERDICT, needs=[ChinesePhraseModel])
def zh_phrase_model(case: Case) -> Floats:
    """As `phrase_model`."""
    return as_matrix(_verdicts(case))


def _at_best_mention(family: Callable[[Case], NamedFeatures], name: str, shown: str) -> TemplateFunction:
    names = shown.split()

    @template(names, needs=[ChinesePhraseModel])
    def columns_of(case: Case) -> Floats:
        columns = np.zeros((case.size, len(names)), np.float32)
        if len(case.mentions):
            (_, mentioned, best), (known, table) = _choice(case), table_of(family)(case)
            columns[mentioned] = table[list(map(known.index, names))].T[best]
        return columns

    columns_of.__name__ = columns_of.__qualname__ = name
    return columns_of


# Each has a name in the module, where pickle looks for it.
zh_classes = _at_best_mention(symbols.classes_of, "zh_classes", " ".join(symbols.CLASSES))
zh_nearness = _at_best_mention(
    features.zh_nearness,
    "zh_nearness",
    "left_next_all right_next_all left_next_before right_next_after left_near_rare right_near_rare left_near_focus "
    "right_near_focus left_near_predicate right_near_predicate left_far_rare right_far_rare near_behind_best_new "
    "far_behind_best_rare far_rare inside_all inside_focus only_inside asked_share",
)
zh_alignment = _at_best_mention(
    features.zh_alignment,
    "zh_alignment",
    "before_left before_left_run after_right after_right_run past_focus_right after_left before_right in_place "
    "in_place_behind_best run_left run_right cuts_run_left cuts_run_right ends_as_focus",
)
zh_sentence = _at_best_mention(
    features.zh_sentence,
    "zh_sentence",
    "own_rare own_new behind_best_rare behind_best_new clause_new previous_clause_new ahead_of_second in_passage",
)
zh_shape = _at_best_mention(
    features.zh_shape,
    "zh_shape",
    "characters comma pause verbs names dates numbers first_idf last_idf from_clause to_clause to_closing roots "
    "left_out_left left_out_right",
)
