"""A template that an ablation leaves out reaches no phrase model. `analysis/test_ablation.py` has the mention model."""

import numpy as np
import pytest

from entityrank import Example, FeatureExtractor
from entityrank.features.feature_set import load_feature_set
from entityrank.first_stage.training import AblateInputs
from entityrank.text.parser import Parser

FORMS = {
    "wh": ("phrases", "Ann sold {} ships in May .", "Who sold ships ?", "Ann"),
    "zh-wh": ("zh-phrases", "小猫 找到 了 {} 个 苹果 。", "谁 找到 了 苹果 ？", "小猫"),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", FORMS)
def test_every_copy_of_the_network_reads_zeros(name):
    component, passage, question, answer = FORMS[name]
    examples = [Example(passage.format(n), question, answers=answer, tokenized=True) for n in range(2, 14)]
    whole = load_feature_set(name)
    left_out = {each.name for each in whole.templates} - {whole.stages[0].name}
    featurizer = FeatureExtractor(features=whole.without(left_out)).fit(examples).featurizer_
    (case,) = featurizer.cases(examples[:1], Parser(featurizer.pipeline))
    for network in featurizer.components[component]:
        assert network.inputs_of(case, AblateInputs()).features.any()
        inputs = network.inputs_of(case, network.ablation)
        assert not inputs.features.any() and not np.ptp(inputs.classes, axis=0).any()
        assert not network.standard[0].any(), "the means of the features that it was trained on"
