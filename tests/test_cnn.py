"""A reduced form of the CNN run, from stories to a score on the official questions."""

import json

import pytest

pytestmark = pytest.mark.slow


def evaluate(cli, model, data_folder):
    return json.loads(cli("evaluate", model, data_folder / "cnn/dev-questions.tgz", "--json").out)


def test_chens_templates_learn_from_synthetic_questions(cli, data_folder, tmp_path):
    questions, table, model = (tmp_path / name for name in ("train.jsonl.gz", "table", "chen.model"))
    stories = data_folder / "cnn/stories-train-1.tar.xz"
    cli("make-cloze", stories, "--style", "highlights", "--anonymize", "--limit", 3000, "-o", questions)
    cli("extract", questions, "--features", "chen2016", "-o", table)
    cli("train", table, "-o", model)
    result = evaluate(cli, model, data_folder)
    assert (result["questions"], result["skipped"]) == (719, 0)
    assert result["accuracy"] > 0.63


@pytest.mark.parametrize(
    ("baseline", "published"),
    [("frequency", 0.305), ("exclusive-frequency", 0.366), ("word-distance", 0.505)],
)
def test_baselines_agree_with_hermann_et_al(cli, data_folder, baseline, published):
    low, high = evaluate(cli, baseline, data_folder)["accuracy_interval"]
    assert low <= published <= high
