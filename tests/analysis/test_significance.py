"""Simulated ablations: how often is a change that is only chance called significant?"""

import numpy as np
import pytest

from entityrank.analysis.intervals import holm, p_value, paired_difference

pytestmark = pytest.mark.slow

PASSAGES = np.repeat(np.arange(150), 3)
SEEDS = 3


def runs(random, hardness, *, luck, jitter, skill=0.0, kinds=1):
    """Which questions each seed gets right, for several kinds of model.

    A kind suits some passages, a run is lucky or not as a whole, and each of its answers jitters.
    """
    suits = random.normal(0, jitter, (kinds, 1, PASSAGES[-1] + 1))[..., PASSAGES]
    noise = random.normal(0, jitter, (kinds, SEEDS, len(PASSAGES)))
    return skill + suits + luck(random, (kinds, SEEDS, 1)) + noise > hardness


def normal(spread):
    return lambda random, shape: random.normal(0, spread, shape)


def now_and_then_stops_early(random, shape):
    return -0.3 * (random.random(shape) < 0.3)


def studies(count, templates, skill=0.0, **chance):
    """For each study, the differences that each template's removal makes."""
    random = np.random.default_rng(0)
    for _ in range(count):
        hardness = random.normal(-0.5, 1, len(PASSAGES))
        full = runs(random, hardness, skill=skill, **chance)
        yield runs(random, hardness, kinds=templates, **chance).astype(float) - full


def p_values(study):
    return [p_value(each, PASSAGES, list(study.mean(axis=2))) for each in study]


SETTINGS = {
    "few answers change": {"luck": normal(0), "jitter": 0.01},
    "passages matter most": {"luck": normal(0.01), "jitter": 0.3},
    "both matter": {"luck": normal(0.06), "jitter": 0.2},
    "seeds matter most": {"luck": normal(0.3), "jitter": 0.05},
    "some runs fail": {"luck": now_and_then_stops_early, "jitter": 0.1},
}


@pytest.mark.parametrize("setting", SETTINGS)
def test_useless_templates_are_seldom_called_significant(setting):
    found = np.array([p_values(study) for study in studies(500, 4, **SETTINGS[setting])])
    assert np.mean(found < 0.05) <= 0.05
    assert np.mean([min(holm(study)) < 0.05 for study in found]) <= 0.05


def test_the_simulation_catches_a_test_that_ignores_the_seeds():
    differences = (each.mean(axis=0, keepdims=True) for (each,) in studies(200, 1, **SETTINGS["both matter"]))
    assert np.mean([p_value(each, PASSAGES) < 0.05 for each in differences]) > 0.08


def test_the_interval_holds_the_truth_when_seeds_matter_most():
    found = [paired_difference(d, 0, PASSAGES) for (d,) in studies(200, 1, **SETTINGS["seeds matter most"])]
    assert np.mean([low <= 0 <= high for _, (low, high), _ in found]) >= 0.93


def test_a_useful_template_is_found():
    useful = studies(100, 1, skill=0.35, **SETTINGS["passages matter most"])  # about ten points
    assert np.mean([p_value(each, PASSAGES) < 0.05 for (each,) in useful]) > 0.8
