"""The phrase model on Chinese features."""

from dataclasses import dataclass

from entityrank.candidates.case import Case
from entityrank.features.statistics.vocabulary import Vocabulary
from entityrank.features.wh.symbols import class_slots
from entityrank.features.zh import features, symbols
from entityrank.first_stage.phrase.model import PhraseModel, PhraseStage, family_inputs
from entityrank.first_stage.phrase.network import CROSS_BITS, PhraseInputs
from entityrank.first_stage.training import AblateInputs


@dataclass(frozen=True, eq=False)
class ChinesePhraseModel(PhraseModel):
    name = "zh-phrases"
    needs = (Vocabulary,)
    parses = None  # the finder has parsed its sentences, and the question needs no parse

    @staticmethod
    def inputs_of(case: Case, ablation: AblateInputs) -> PhraseInputs:
        classes = {name: ablation("zh_classes", values) for name, values in symbols.zh_classes(case).items()}
        return PhraseInputs.without_words(
            family_inputs(case, features.FAMILIES, ablation),
            class_slots(classes),
            symbols.cross_slots(case, classes, CROSS_BITS),
        )


class ChinesePhraseStage(PhraseStage):
    name = "zh_phrase_model"
    needs = (ChinesePhraseModel,)
