"""A program's first questions need no compiler, and get the answers that later ones do."""

import json

import numpy as np
import pytest

from entityrank import EntityRanker, ask, load_scorer
from entityrank._runtime import jit
from entityrank.qa import ask as asking
from entityrank.ranking.plain_trees import usual_trees, walk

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


CHINESE = "王明在北京创办了一家公司。李华在上海买下了一家工厂。后来王明去了广州，李华留在上海。"


@pytest.mark.parametrize(
    ("question", "text"),
    [
        ("___ agreed to buy the airline", None),
        ("When was Skerry Air founded?", None),
        pytest.param("___在上海买下了一家工厂。", CHINESE, marks=pytest.mark.slow, id="zh"),
        pytest.param("谁在北京创办了一家公司？", CHINESE, marks=pytest.mark.slow, id="zh-wh"),
    ],
)
def test_plain_python_gives_the_compiled_answers(question, text, sample, monkeypatch):
    text = text or (sample / "article.txt").read_text()
    compiled = ask(question, text=text, compiled=True).ranking
    monkeypatch.setattr(jit.Kernel, "compiled", property(lambda kernel: pytest.fail("a kernel ran compiled")))
    plain = ask(question, text=text, compiled=False).ranking
    assert [each.candidate for each in plain] == [each.candidate for each in compiled] != []
    assert [each.probability for each in plain] == pytest.approx(
        [each.probability for each in compiled], abs=1e-4
    )


def test_the_compiler_takes_over_once_a_model_has_read_enough(monkeypatch):
    text, modes, model, read = "Ann Lee sold the mill.", [], load_scorer("frequency"), asking.read_passages
    monkeypatch.setattr(asking, "PLAIN_CHARACTERS", 3 * len(text))
    monkeypatch.setattr(
        asking, "read_passages", lambda *given: modes.append(jit.is_compiled()) or read(*given)
    )
    for _ in range(3):
        ask("___ sold the mill", text=text, model=model)
    assert modes == [False, False, True]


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
