"""One rule says what is right, in `batch` and in `evaluate` alike."""

import json

import pytest

from entityrank import Example, Ranking, evaluate
from entityrank.data.answers import is_right
from entityrank.data.ranking import Phrase, mark_right
from entityrank.ranking.scorer import Scorer

RIGHT = [
    ("by Ann Lee.", "ann lee"),
    ("王芳女士", "王芳"),
    ("$1,850 per month", "$1,850"),
    ("$1,850", "1850"),
    ("1,850", "$1,850.00"),
    ("500 euros", "€500"),
    ("5 percent", "5%"),
    ("(697)", "-697"),
    ("$(697)", "−$697"),
    ("45 days", "45"),
    ("October 5, 2009", "2009"),
    ("two (2) years", "2 years"),
    ("(555) 123-4567", "555-123-4567"),
    ("Johnson & Sons", "Johnson and Sons"),
    ("the U.S. Navy", "US Navy"),
]
WRONG = [
    ("$5 million", "$5"),
    ("$5m", "$5"),
    ("$5", "$5 million"),
    ("(697)", "697"),
    ("697", "(697)"),
    ("-$697", "$697"),
    ("€500", "$500"),
    ("500 euros", "$500"),
    ("5%", "$5"),
    ("5%", "5"),
    ("5%", "-5%"),
    ("5 days", "$5"),
    ("$25", "$2.5"),
    (".5", "5"),
    ("1.8.3", "1.8"),
    ("5 to 10", "5"),
    ("5万", "5"),
    ("not refundable", "refundable"),
    ("Ann and Bo", "Ann"),
    ("Ann", "Ann and Bo"),
    ("C", "C++"),
    ("Annie", "Ann"),
    ("Ann b c d e f", "Ann"),
    ("Bo", "A"),
]


class Says(Scorer):
    def __init__(self, answer):
        self.answer = answer

    def rank_batch(self, examples):
        return [Ranking(each.id, (Phrase(self.answer),), (1.0,), (1.0,)) for each in examples]


@pytest.mark.parametrize(("answer", "expected"), RIGHT + WRONG)
def test_the_rule_is_that_of_evaluate_and_score(answer, expected):
    question, right = Example("A text.", "What is it?", answers=(expected,)), (answer, expected) in RIGHT
    assert is_right(answer, [expected]) is right
    assert evaluate(Says(answer), [question]).accuracy == Says(answer).score([question]) == right


@pytest.mark.parametrize("mark", [{"is_list": True}, {"Kind": "list"}])
def test_a_list_is_right_only_if_it_is_whole(mark):
    question = {"passage": "A text.", "question": "Who signed?", "answers": ["Ann Lee", "Bo", "Cy"]}
    scores = {said: Says(said).score([question | mark]) for said in ("Bo", "Bo and Cy", "Cy, Bo and Ann Lee")}
    assert scores == {"Bo": 0, "Bo and Cy": 0, "Cy, Bo and Ann Lee": 1}
    assert Says("Bo").score([question]) == 1


def test_squads_measure_keeps_its_own_name(cli, tmp_path):
    question = {"passage": "The fee is $25.", "question": "How much is the fee?", "answer": "$2.5"}
    (tmp_path / "q.jsonl").write_text(json.dumps(question))
    scores = json.loads(cli("evaluate", "wh", tmp_path / "q.jsonl", "--json").out)
    assert (scores["accuracy"], scores["exact_match"]) == (0, 1)


def test_no_model_learns_that_another_amount_is_right():
    assert mark_right([Phrase("$25"), Phrase("(2.5)"), Phrase("2.5")], ["$2.5"]) == [False, False, True]
