"""Another system's saved answers, in place of a model."""

import gzip
import json
from dataclasses import replace

import pytest

from entityrank import Candidate, Example, InputError, audit, compare

PASSAGE = "The King met a king . Ada Byron left the U.S. Navy ."
LISTED = ("King", "king", Candidate("Ada Byron", ("Ada",)))
QUESTIONS = [
    Example(PASSAGE, "What did she leave?", "1", answers=("U.S. Navy",)),
    Example(PASSAGE, "___ left", "2", answers=("Ada",), candidates=LISTED),
    Example(PASSAGE, "The ___ met one", "3", answers=("King",), candidates=LISTED),
    Example(PASSAGE, "Who left?", "4", answers=("Ada Byron",)),
]
ANSWERS = {"1": "the US navy", "2": "Ada Byron.", "3": "king", "4": "Ada"}
RECORDS = [{"id": int(id), "prediction_text": answer} for id, answer in ANSWERS.items()]


def standing(predictions, questions=QUESTIONS):
    return compare({"theirs": predictions}, questions).models[0]


@pytest.mark.parametrize(
    "content",
    [
        json.dumps(ANSWERS).encode(),
        json.dumps(ANSWERS, indent=2).replace("\n", "\r\n").encode("utf-16"),
        json.dumps(RECORDS, indent=2).encode("utf-8-sig"),
        gzip.compress("\n\n".join(map(json.dumps, RECORDS)).encode()),
    ],
    ids=["object", "windows", "list", "compressed lines"],
)
def test_every_layout_scores_as_the_dict_does(content, tmp_path):
    (tmp_path / "saved").write_bytes(content)
    found = standing(tmp_path / "saved")
    assert found == standing(ANSWERS)
    assert (found.accuracy, found.f1) == (2 / 4, pytest.approx((1 + 1 + 1 + 2 / 3) / 4))
    assert (found.mrr, found.questions_per_second, found.warnings) == (None, None, ())


def test_what_predict_wrote_scores_as_its_model(news, cli, tmp_path):
    saved = tmp_path / "saved.jsonl"
    cli("predict", news.model_file, news.dev_file, "-o", saved)
    model, file = json.loads(cli("compare", news.model_file, saved, "--on", news.dev_file, "--json").out)[
        "models"
    ]
    assert [file[key] for key in ("accuracy", "mrr", "f1")] == [
        model[key] for key in ("accuracy", "mrr", "f1")
    ]
    assert (file["difference"], file["p_value"]) == (0, 1)
    audited = json.loads(cli("audit", news.dev_file, "--model", saved, "--json").out)
    assert audited["scorers"][-1]["accuracy"] == model["accuracy"]


def test_an_audit_judges_an_open_answer_by_its_words():
    assert [each.right["theirs"] for each in audit(QUESTIONS, models={"theirs": ANSWERS}).findings] == [
        1,
        1,
        0,
        0,
    ]


def test_a_low_score_that_the_file_explains_comes_with_a_warning():
    found = standing({"1": "U.S. Navy", "2": "C"})
    assert found.accuracy == 1 / 4
    assert "no prediction for 2 of" in found.warnings[0] and "such as 'C'" in found.warnings[1]


def test_an_empty_answer_abstains_but_a_missing_one_does_not():
    questions = [Example(PASSAGE, "Who flew?", id, unanswerable=True) for id in "abcd"]
    theirs = {"a": "", "b": None, "c": "Ada", "1": "US Navy"}
    assert standing(theirs, [*questions, QUESTIONS[0]]).accuracy == 3 / 5
    findings = audit([*questions, QUESTIONS[0]], models={"theirs": theirs}).findings
    assert [each.right["theirs"] for each in findings] == [1, 1, 0, 0, 1]
    assert (findings[0].kind, findings[0].checks) == ("unanswerable", ())


def test_ids_that_cannot_be_matched_are_refused():
    with pytest.raises(InputError, match=r"starts with 'q1', and they with '1'"):
        standing({"q1": "Ada"})
    with pytest.raises(InputError, match="two questions have the id '1'"):
        standing(ANSWERS, [QUESTIONS[0], replace(QUESTIONS[1], id="1")])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "holds no predictions"),
        ('{"1": "Ada"}\n{"2": ', "line 2: this is not valid JSON"),
        ("id,answer\n1,Ada", "neither a model nor predictions"),
        ('{"id": 1, "answer": "Ada"}\n{"id": 1, "answer": "Bo"}', "line 2: the id '1' has two predictions"),
        ('{"id": 1, "guess": "Ada"}', "'answer' is missing"),
        ('{"id": 1, "passage": "Ada left.", "question": "Who?", "answer": "Ada"}', "this is a question"),
        ('{"1": [{"text": "Ada"}]}', "the prediction for '1' must be text"),
        ('["Ada", "Bo"]', "'Ada' has no id"),
    ],
)
def test_a_bad_file_is_explained(content, message, tmp_path):
    (tmp_path / "saved.json").write_text(content)
    with pytest.raises(InputError, match=message):
        standing(tmp_path / "saved.json")
