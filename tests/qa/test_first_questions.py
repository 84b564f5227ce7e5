"""A program's first questions need no compiler, and get the answers that later ones do."""

import json

import numpy as np
import pytest

from entityrank import EntityRanker, ask
from entityrank._runtime import jit
from entityrank.ranking.tree_walking import usual_trees, walk

SLOW_TO_IMPORT = ["lightgbm", "numba", "pandas", "pyarrow", "sklearn", "torch"]
ASKING = f"""
import sys
from entityrank.cli import main
try:
    main(["ask", "--json", *sys.argv[1:]])
except SystemExit:
    print([name for name in {SLOW_TO_IMPORT} if name in sys.modules], file=sys.stderr)
"""


def test_one_question_imports_nothing_that_it_does_not_need(spawn, sample, empty_cache):
    out, err = spawn("-c", ASKING, "___ agreed to buy the airline", sample / "article.txt").communicate()
    assert (json.loads(out)["answer"], err) == ("Harlow Group", "[]\n")


@pytest.mark.parametrize("question", ["___ agreed to buy the airline", "When was Skerry Air founded?"])
def test_plain_python_gives_the_compiled_answers(question, sample, monkeypatch):
    compiled = ask(question, sample / "article.txt").ranking
    monkeypatch.setattr(jit, "_characters_left", 10_000)
    plain = ask(question, sample / "article.txt").ranking
    assert 0 < jit._characters_left < 10_000
    assert [each.candidate for each in plain] == [each.candidate for each in compiled]
    assert [each.probability for each in plain] == pytest.approx(
        [each.probability for each in compiled], abs=1e-4
    )


def test_the_compiler_takes_over_once_enough_text_was_read(monkeypatch):
    monkeypatch.setattr(jit, "_characters_left", 100)
    modes = []
    for _ in range(3):
        with jit.uncompiled_at_first(40):
            modes.append(jit.is_uncompiled())
    assert [*modes, jit.is_uncompiled()] == [True, True, False, False]


def test_walking_the_trees_gives_lightgbms_scores():
    model, random = EntityRanker.load("cnn").model_, np.random.default_rng(0)
    values = np.array([0, 1, -1, 0.3, 2.5, -7, 40, np.nan, np.inf], np.float32)
    matrix = random.choice(values, (50, len(model.featurizer.feature_set.columns)))
    assert walk(usual_trees(model.learner.stored), matrix).tolist() == model.learner.score(matrix).tolist()


@pytest.mark.parametrize(
    "settings", [{"linear_tree": True}, {"zero_as_missing": True}, {"objective": "binary"}]
)
def test_unusual_trees_are_left_to_lightgbm(settings, chen):
    ranker = EntityRanker(n_estimators=3, lightgbm_params=settings).fit_tables(chen.table)
    assert usual_trees(ranker.model_.learner.stored) is None
