import json
from dataclasses import replace

import pytest

from entityrank import Example, InputError, compare, evaluate, load_scorer


def questions(passage, question, answer, count):
    return [
        Example(f"{passage} day{n}", question, answers=(answer,), candidates=("Ada", "Bo"), tokenized=True)
        for n in range(count)
    ]


def test_counts_and_the_paired_test():
    passage = "Ada sang . Bo met Bo ."
    examples = [
        *questions(passage, "___ sang .", "Ada", 12),  # only word-distance
        *questions(passage, "___ sang .", "Bo", 2),  # only frequency
        *questions(passage, "___ met Bo", "Bo", 5),  # both
        *questions(passage, "___ sang .", "Cy", 1),  # neither
    ]
    result = compare(["frequency", "word-distance"], iter(examples))
    first, second = result.models
    assert (result.questions, result.any_right) == (20, 0.95)
    assert (first.accuracy, second.accuracy) == (0.35, 0.85)
    assert (first.right_where_wrong, second.right_where_wrong) == ({"word-distance": 2}, {"frequency": 12})
    assert (first.difference, first.p_value) == (0, 1)
    assert 0 < second.difference_interval[0] < second.difference == 0.5
    assert second.p_value < 0.05


def test_figures_are_those_of_evaluate(news):
    scorers = {"mine": news.ranker, "baseline": load_scorer("exclusive-frequency")}
    for standing, scorer in zip(compare(scorers, news.dev).models, scorers.values(), strict=True):
        alone = evaluate(scorer, news.dev)
        assert standing[1:5] == (alone.accuracy, alone.accuracy_interval, alone.mrr, alone.f1)
        assert standing.questions_per_second * standing.seconds == pytest.approx(len(news.dev))


def test_answers_that_are_no_candidates_are_warned_of_once(caplog):
    lower = [{"text": f"ada sang on day {n}.", "question": "___ sang", "answer": "ada"} for n in range(9)]
    result = compare(["frequency", "word-distance"], lower, columns={"passage": "text"})
    assert [each.answer_in_candidates for each in result.models] == [0, 0]
    (message,) = caplog.messages
    assert message.startswith("frequency, word-distance: ") and "lower case" in message


def test_several_tests_are_corrected_and_slices_add_up():
    examples = [
        replace(example, extra={"part": answer})
        for answer, count in (("Ada", 9), ("Bo", 2))
        for example in questions("Ada sang . Bo met Bo .", "___ sang .", answer, count)
    ]
    result = compare(["frequency", "word-distance", "exclusive-frequency"], examples, by="part")
    assert result.models[1].p_value == 2 * result.models[1].uncorrected_p_value
    assert [(s.value, s.questions, s.scorers["frequency"].accuracy) for s in result.slices] == [
        ("Ada", 9, 0),
        ("Bo", 2, 1),
    ]


def test_one_model_has_nothing_to_be_set_against(news):
    assert "Against" not in str(compare("frequency", news.dev))


def test_bad_arguments(news):
    for models, message in [
        ([], "at least one"),
        (["frequency"] * 2, "twice"),
        ([news.ranker], "needs a name"),
    ]:
        with pytest.raises(InputError, match=message):
            compare(models, news.dev)
    with pytest.raises(InputError, match="no questions"):
        compare(["frequency"], [])


def test_the_command(news, cli, tmp_path):
    start = ("compare", news.model_file, "frequency", "--on", news.dev_file)
    record = json.loads(cli(*start, "--json", "--html", tmp_path / "c.html").out)
    assert [each["name"] for each in record["models"]] == [str(news.model_file), "frequency"]
    assert record["models"][0]["accuracy"] == news.ranker.score(news.dev)
    assert "Disagreements" in (tmp_path / "c.html").read_text()
    assert "7 questions" in cli(*start, "--limit", 7).out
    assert "not a model file" in cli("compare", "frequency", "typo", "--on", news.dev_file, status=2).err
