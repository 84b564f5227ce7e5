import json
import zipfile
from importlib.resources import files

import numpy as np
import pytest

from entityrank import EntityRanker, Example, FeatureExtractor, InputError, template

QUESTION = Example(
    "Bo met Ada . Bo left . Ada sat . Bo ran .", "XXXXX ran", candidates=["Ada", "Bo"], tokenized=True
)
SOURCE = """
from pathlib import Path

Path(__file__).with_name("was-run").touch()


def name_length(case):
    return [len(candidate.name) for candidate in case.candidates]
"""


def name_length(case):
    return [len(candidate.name) for candidate in case.candidates]


@template(["first", "last"])
def sentence_range(case):
    sentences = case.mentions["sentence"]
    return np.column_stack([-case.best(-sentences), case.best(sentences)])


def columns_of(features):
    extractor = FeatureExtractor(features=features)
    (found,) = extractor.fit_transform([QUESTION])
    assert found.candidates == ["Bo", "Ada"]
    return dict(zip(extractor.get_feature_names_out(), found.matrix.T.tolist(), strict=True))


def test_functions_mix_with_built_in_names():
    assert columns_of(["frequency", name_length, sentence_range]) == {
        "frequency": [3, 2],
        "name_length": [2, 3],
        "sentence_range.first": [0, 0],
        "sentence_range.last": [3, 2],
    }


def test_the_shipped_example_adds_a_ninth():
    columns = columns_of(str(files("entityrank.feature_sets") / "with_own_template.toml"))
    assert list(columns) == [*columns_of("chen2016"), "opens_sentence"]
    assert columns["opens_sentence"] == [3, 1]


def test_relative_columns_give_rank_and_gap(tmp_path):
    (tmp_path / "set.toml").write_text('templates = ["frequency"]\nrelative = ["frequency"]')
    expected = {"frequency": [3, 2], "frequency.rank": [0, 1], "frequency.gap": [1, -1]}
    assert columns_of(tmp_path / "set.toml") == expected


@pytest.mark.parametrize(
    ("toml", "message"),
    [
        ("templates = [", "set.toml"),
        ("template = []", "unknown keys"),
        ("templates = []", "has no templates"),
        ("templates = [1]", "list of names"),
        ('templates = ["frequence"]', "'frequence' is not a feature set.*frequency"),
        ('extends = "set.toml"', "extends itself"),
        ('templates = ["absent.py:f"]', "cannot load.*absent.py"),
        ('templates = ["own.py:absent"]', "has no function 'absent'"),
        ('templates = ["frequency"]\nrelative = ["position"]', "`relative` names"),
    ],
)
def test_a_faulty_toml_file_is_explained(tmp_path, toml, message):
    (tmp_path / "own.py").write_text(SOURCE)
    (tmp_path / "set.toml").write_text(toml)
    with pytest.raises(InputError, match=message):
        columns_of(tmp_path / "set.toml")


@pytest.mark.parametrize(
    ("features", "message"),
    [
        ([lambda case: [1, 2, 3]], r"shape \(3,\) for 2 candidates"),
        ([lambda case: np.ones((2, 2))], "name several columns"),
        ([lambda case: 1, lambda case: 2], "two templates give the column"),
    ],
)
def test_a_faulty_function_is_explained(features, message):
    with pytest.raises(InputError, match=message):
        columns_of(features)


@pytest.mark.parametrize("name", ["a:b", "名字 长度", '{"a", [b]}'])
def test_any_name_survives_the_trees_and_the_file(news_train, news_dev, tmp_path, name):
    def function(case):
        return case.total(case.mentions["sentence"])

    function.__name__ = name
    ranker = EntityRanker(features=[function], n_estimators=3).fit(news_train)
    ranker.save(tmp_path / "model")
    assert EntityRanker.load(tmp_path / "model", features=[function]).rank(news_dev) == ranker.rank(news_dev)


def test_a_template_with_other_columns_is_refused(news_train, tmp_path):
    EntityRanker(features=[sentence_range], learner="linear").fit(news_train).save(tmp_path / "model")
    changed = template(["only"])(lambda case: name_length(case))
    changed.__name__ = "sentence_range"
    with pytest.raises(InputError, match="the template supplied gives"):
        EntityRanker.load(tmp_path / "model", features=[changed])


def test_a_model_never_imports_a_users_template(cli, chen, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "own.py").write_text(SOURCE)
    (tmp_path / "set.toml").write_text('templates = ["ngram", "own.py:name_length"]')
    cli("extract", chen.train, "--features", "set.toml", "-o", "table")
    (tmp_path / "was-run").unlink()
    (tmp_path / "own.py").write_text(SOURCE + "# Changed, so that no earlier import can stand in.\n")

    cli("train", "table", "-o", "model")
    for command in (["predict", "model", chen.dev], ["extract", chen.dev, "--like", "model", "-o", "dev"]):
        assert (
            "'name_length', which is not built in; supply it with --features" in cli(*command, status=2).err
        )
    assert not (tmp_path / "was-run").exists()
    with zipfile.ZipFile("model") as model:
        assert b"own.py" not in b"".join(map(model.read, model.namelist()))

    assert json.loads(cli("evaluate", "model", chen.dev, "--features", "set.toml", "--json").out)["mrr"] > 0.3
    assert (tmp_path / "was-run").exists()
