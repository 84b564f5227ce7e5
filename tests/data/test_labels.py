"""Labels that cannot be trusted are refused, and not scored."""

import json

import pytest

from entityrank import Example, read_examples, write_examples

QUESTION = {"passage": "Ada met Bo. Bo left.", "question": "___ left", "candidates": ["Ada", "Bo"]}


@pytest.fixture
def evaluate(cli, tmp_path):
    def run(records, *options, status=0):
        (tmp_path / "q.jsonl").write_text("\n".join(json.dumps(QUESTION | each) for each in records))
        done = cli("evaluate", "frequency", tmp_path / "q.jsonl", "--json", *options, status=status)
        return done.err if status else json.loads(done.out)["accuracy"]

    return run


@pytest.mark.parametrize("options", [(), ("--skip-bad",)])
def test_a_misspelt_column_does_not_fall_back_on_another(evaluate, options):
    records = [{"gold": "Bo", "answer": "Ada"}]
    assert evaluate(records, "--columns", "answers=gold", *options) == 1
    refusal = evaluate(records, "--columns", "answers=glod", *options, status=2)
    assert "'glod'" in refusal and "gold" in refusal


def test_a_record_without_the_named_column_has_no_answer():
    records = [QUESTION | {"answer": "Ada"}, QUESTION | {"gold": "Bo", "answer": "Ada"}]
    assert [each.answers for each in read_examples(records, columns="answers=gold")] == [(), ("Bo",)]


def test_two_columns_that_disagree_need_a_choice(evaluate):
    records = [{"answer": "Ada", "answers": ["Bo"]}]
    assert "different answers" in evaluate(records, status=2)
    assert evaluate(records, "--columns", "answers=answers") == 1
    assert evaluate([{"answer": "Bo", "answers": ["Bo", "he"]}]) == 1


def test_numbers_that_may_be_text_or_places_need_a_choice(evaluate, tmp_path):
    sums = {"passage": "It was 2, not 1. Yes, 2.", "candidates": ["2", "1"]}
    assert "option_text=COLUMN or option_from_1=COLUMN" in evaluate([sums | {"answer": 2}], status=2)
    assert evaluate([sums | {"answer": 2}], "--columns", "option_text=answer") == 1
    assert evaluate([sums | {"answer": 2}], "--columns", "option_from_1=answer") == 0
    write_examples([Example(question="___ it was", answers=("2",), **sums)], tmp_path / "own.jsonl")
    assert next(read_examples(tmp_path / "own.jsonl")).answers == ("2",)


def test_answers_that_are_never_candidates_get_no_score(evaluate):
    assert "only 0 of 12" in evaluate([{"answer": "Cy"}] * 12, status=2)
    assert "hidden labels" in evaluate([{"answers": {"text": []}}] * 3, status=2)
