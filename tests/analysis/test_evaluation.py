import numpy as np
import pytest

from entityrank import Example, InputError, evaluate, load_scorer
from entityrank.analysis.evaluation import calibration_error
from entityrank.analysis.intervals import mean_interval, paired_difference
from entityrank.data.answers import word_f1

PASSAGE = "Ada Byron met Bo . Ada Byron left ."


def asking(*answers):
    return Example(PASSAGE, "XXXXX left", answers=answers, candidates=["Bo", "Ada Byron"], tokenized=True)


def test_metrics():
    examples = [asking("Ada Byron"), asking("Bo"), asking("Lord Byron"), asking("Cy", "ada byron")]
    result = evaluate(load_scorer("frequency"), examples)
    assert [outcome.rank for outcome in result.outcomes] == [1, 2, None, 1]
    assert (result.questions, result.accuracy) == (4, 2 / 4)
    assert result.mrr == (1 + 1 / 2 + 0 + 1) / 4
    assert result.f1 == (1 + 0 + 1 / 2 + 1) / 4
    assert result.calibration_error == pytest.approx(np.e / (np.e + 1) - 2 / 4)


def test_dicts_can_be_evaluated():
    record = {"passage": PASSAGE, "question": "___ left", "candidates": ["Bo"], "answer": "Bo"}
    assert evaluate(load_scorer("frequency"), [record]).accuracy == 1


@pytest.mark.parametrize(("examples", "message"), [([], "no questions"), ([asking()], "use `predict`")])
def test_what_cannot_be_scored_is_refused(examples, message):
    with pytest.raises(InputError, match=message):
        evaluate(load_scorer("frequency"), examples)


@pytest.mark.parametrize(
    ("predicted", "gold", "expected"),
    [
        ("The U.S.", "us", 1),
        ("Ada", "Ada Byron", 2 / 3),
        ("go go go", "go", 1 / 2),
        ("", "Ada", 0),
        ("Bo", "Cy", 0),
    ],
)
def test_word_f1(predicted, gold, expected):
    assert word_f1(predicted, gold) == pytest.approx(expected)


def test_calibration_error_weighs_each_bins_gap():
    confidences, right = np.array([0.25, 0.25, 0.9, 1.0]), np.array([True, False, True, False])
    assert calibration_error(confidences, right) == pytest.approx((0.25 + 0.45) / 2)


def test_the_interval_of_independent_questions_is_the_binomial_one():
    interval = mean_interval(np.arange(400) % 2, [str(number) for number in range(400)])
    assert interval == pytest.approx((0.5 - 1.96 * 0.025, 0.5 + 1.96 * 0.025), abs=0.005)


def test_repeating_a_passages_questions_does_not_narrow_the_interval():
    right, passages = [0, 1, 1] * 10, [str(number) for number in range(30)]
    assert mean_interval(right * 5, passages * 5) == mean_interval(right, passages)


def test_one_passage_gives_no_certainty():
    low, high = evaluate(load_scorer("frequency"), [asking("Bo"), asking("Ada Byron")]).accuracy_interval
    assert low < 0.5 < high


def test_paired_difference():
    passages, reference = [str(number) for number in range(100)], np.arange(100) < 50
    same = paired_difference(reference, reference, passages)
    assert same == (0, pytest.approx((-0.019, 0.019), abs=0.001), 1)  # they may yet differ on other questions
    better = paired_difference(np.arange(100) < 70, reference, passages)
    assert 0 < better.interval[0] < better.mean == 0.2
    assert better.p_value < 0.01
    assert paired_difference(np.roll(reference, 5), reference, passages).p_value > 0.5


def test_no_interval_claims_certainty_from_a_few_questions():
    passages, every = list("abcdefghij"), np.ones(10)
    assert mean_interval(every, passages) == pytest.approx((0.722, 1), abs=0.001)
    assert mean_interval(1 - every, passages) == pytest.approx((0, 0.278), abs=0.001)
    assert paired_difference(every, 1 - every, passages).interval[0] < 0.7
