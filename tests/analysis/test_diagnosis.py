"""Unanswerable questions are scored as SQuAD 2.0 does, and no poor set-up scores in silence."""

import json
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from entityrank import EntityRanker, Example, evaluate, extract, load_scorer, read_examples
from entityrank.analysis import evaluation
from entityrank.features.diagnosis import is_foreign

CASES = Path(__file__).parents[1] / "data" / "cases"
TEXT = "Then Ann sold the mill, and Ann thanked Bob for the rope."


@pytest.mark.parametrize("path", sorted(CASES.iterdir()), ids=lambda path: path.name)
def test_exported_files_are_scored(cli, path):
    result = json.loads(cli("evaluate", "wh", path, "--json", "--no-answer-threshold", 0.5).out)
    assert result["questions"] == (3 if path.stem == "unanswerable" else 2)
    assert (result["answer_in_candidates"], result["warnings"]) == (1, [])
    assert (result["answerable"] or result)["accuracy"] == 1


def test_the_shipped_model_finds_the_unanswerable_question_least_answerable():
    result = evaluate(load_scorer("wh"), read_examples(CASES / "unanswerable.json"))
    assert result.best_threshold["accuracy"] == 1


def test_the_shipped_model_has_one_accuracy_and_says_how_to_abstain():
    scorer, examples = load_scorer("wh"), list(read_examples(CASES / "unanswerable.json"))
    result = evaluate(scorer, examples)
    assert (
        result.accuracy == scorer.score(examples) == 2 / 3 and None not in scorer.predict(examples).tolist()
    )
    assert "--no-answer-threshold 0.5" in result.warnings[0]


def test_abstention_is_scored_as_by_the_official_script(monkeypatch):
    # The scorer always says Ann. Each question has its answer, and the scorer's probability of none.
    given = [
        ("Ann", 0.1),
        ("Ann Lee", 0.2),
        (None, 0.3),
        ("Ann", 0.6),
        (None, 0.7),
        ("Bob", 0.8),
        (None, 0.9),
    ]
    examples = [
        Example(TEXT, "Who?", str(p), answers=answer or (), unanswerable=not answer) for answer, p in given
    ]
    monkeypatch.setattr(evaluation, "_has_only_the_score_of_ask", lambda _: True)
    monkeypatch.setattr(
        evaluation,
        "_rank_with_answerability",
        lambda scorer, examples: [(each, float(each.id), 0.5) for each in scorer.rank_batch(examples)],
    )
    scorer = load_scorer("frequency")
    result = evaluate(scorer, examples, no_answer_threshold=0.5)
    assert (result.accuracy, result.f1) == pytest.approx((3 / 7, (3 + 2 / 3) / 7))
    assert result.answerable == pytest.approx({"questions": 4, "accuracy": 1 / 4, "f1": (1 + 2 / 3) / 4})
    assert result.unanswerable == pytest.approx({"questions": 3, "accuracy": 2 / 3, "f1": 2 / 3})
    assert result.answer_in_candidates == 3 / 4
    best = {"accuracy": 4 / 7, "accuracy_threshold": 0.1, "f1": (4 + 2 / 3) / 7, "f1_threshold": 0.2}
    assert result.best_threshold == pytest.approx(best)
    assert evaluate(scorer, examples, no_answer_threshold=0.1).accuracy == 4 / 7
    assert (
        evaluate(scorer, examples).accuracy == scorer.score(examples) == 2 / 7
    )  # as `predict`, it never abstains


def test_a_model_that_cannot_abstain_is_told_so():
    examples = [Example(TEXT, "Who?", answers="Ann"), Example(TEXT, "Why?", unanswerable=True)]
    result = evaluate(load_scorer("frequency"), examples)
    assert (result.accuracy, result.answer_in_candidates, result.best_threshold) == (0.5, 1, None)
    assert "`calibrate`" in result.warnings[0]


@pytest.mark.parametrize(
    ("example", "cause"),
    [
        (Example(TEXT.lower(), "___ sold it", answers="ann"), "no candidates.*lower case"),
        (Example(TEXT, "Ann sold the ___", answers="mill"), "not names"),
        (Example(TEXT, "What was sold?", answers="the mill"), "no blank.*`wh`"),
        (Example(TEXT, "Was it sold?", answers="yes"), "not words of their passages"),
        (Example(TEXT, "Who?", answers="first", candidates=("Ann", "Bob")), "own candidates"),
        (Example("Ana vendió el molino a Pedro en la tarde.", "¿Qué?", answers="el molino"), "the language"),
    ],
)
def test_a_zero_comes_with_its_cause(example, cause, caplog):
    result = evaluate(load_scorer("frequency"), [example])
    assert result.accuracy == result.answer_in_candidates == 0
    assert caplog.messages == list(result.warnings)
    assert re.search(f"in only 0 of 1 questions.*{cause}", result.warnings[-1])


def test_languages():
    foreign = [
        "Anna verkaufte die Mühle an Peter, und er kaufte ein Schiff.",
        "Анна продала мельницу Петру.",
        "باعت آنا الطاحونة إلى بطرس.",
        "แอนนาขายโรงสีให้ปีเตอร์",
        "Anna đã bán nhà máy cho Peter.",
        "安娜は製粉所をピーターに売った。",
    ]
    supported = [
        TEXT,
        "Zoë met José.",
        "El Greco painted de Silva in the café.",
        "ω-force开发了这个游戏，销量很好。",
    ]
    assert all(map(is_foreign, foreign)) and not any(map(is_foreign, supported))


def never(case):
    return np.zeros(case.size)


@pytest.mark.parametrize("from_table", [False, True])
def test_training_reports_coverage_and_constant_columns(from_table, tmp_path, caplog):
    right = Example(TEXT, "___ sold the mill", answers="Ann")
    examples = [
        right,
        *[replace(right, answers=("mill",))] * 3,
        replace(right, answers=(), unanswerable=True),
    ]
    ranker = EntityRanker(features=["frequency", never], learner="linear", validation_fraction=0)
    if from_table:
        extract(examples, tmp_path / "table", features=ranker.features, validation_fraction=0)
        ranker.fit_tables(tmp_path / "table")
    else:
        ranker.fit(examples)
    assert (ranker.answer_in_candidates_, ranker.model_.questions) == (1 / 4, 1)
    assert "in only 1 of 4 questions. Likely cause: the answers are not names" in caplog.text
    assert "nothing is learnt from: never." in caplog.text


def test_a_blank_among_plain_questions_keeps_exact_match():
    examples = [
        Example("Ann Lee sold the mill.", each, answers=("Ann Lee",))
        for each in ("Who sold it?", "___ sold it")
    ]
    assert evaluate(load_scorer("wh"), examples).exact_match == 1
