import csv
import datetime
import json

import pandas as pd
import pytest
from sklearn.base import clone

from entityrank import Document, FieldExtractor, InputError, adapt, ask, batch, fill

NAMES = ["Ann Lee", "Bob Roe", "Cora Diaz", "Dev Shah", "Edith Moss", "Finn Gale", "Gus Hart", "Hana Ito"]
QUESTION = "Who is the wrangler?"
UNSEEN = "The order was raised by Jo Lamb on 9 May 2021. It was countersigned by Kai Munn."


def form(number):
    """Only the answers show that this office calls its second signatory the wrangler."""
    first, second = NAMES[number], NAMES[number - 4]
    return f"The order was raised by {first} on {number + 1} June 2020. It was countersigned by {second}."


@pytest.fixture
def orders(tmp_path):
    (folder := tmp_path / "orders").mkdir()
    for number in range(8):
        (folder / f"{number}.txt").write_text(form(number))
    return folder


def best(model, question=QUESTION):
    return ask(question, text=UNSEEN, model=model, min_probability=0).answer


@pytest.mark.slow
def test_it_learns_a_users_own_term_from_a_table_of_questions(cli, orders, tmp_path):
    with (tmp_path / "questions.csv").open("w", newline="") as file:
        rows = [(QUESTION, f"{number}.txt", NAMES[number - 4]) for number in range(7)]
        csv.writer(file).writerows(
            [("question", "file", "answers"), *rows, (QUESTION, "7.txt", "Nobody Here")]
        )
    model = tmp_path / "mine.model"
    assert "Nobody Here" in cli("adapt", tmp_path / "questions.csv", orders, "-o", model).err
    assert (best(model), best(model, "Who raised the order?")) == ("Kai Munn", "Jo Lamb")
    assert (
        batch([{"question": QUESTION, "file": "7.txt"}], orders, model=model).answers[0]["guess"]
        == "Dev Shah"
    )
    assert fill([{"file": "7.txt"}], orders, model=model).cells[0]["guess"] == "Dev Shah"
    (tmp_path / "why.jsonl").write_text(json.dumps({"passage": UNSEEN, "question": QUESTION}))
    assert "field_neighbours" in cli("explain", model, tmp_path / "why.jsonl").out


def test_a_question_without_a_file_is_about_the_document_that_holds_its_answer():
    documents = [Document(str(number), form(number)) for number in range(4)]
    assert (
        best(adapt([{"question": QUESTION, "answers": [name]} for name in NAMES[:4]], documents)) == "Jo Lamb"
    )


@pytest.mark.parametrize("ending", [".xlsx", ".csv", ".jsonl"])
def test_guesses_are_not_learnt_from(cli, orders, tmp_path, ending):
    batch([QUESTION], orders / "0.txt", each_file=True, output=(path := tmp_path / f"out{ending}"))
    assert (
        "guesses are never learnt from"
        in cli("adapt", path, orders, "-o", tmp_path / "m.model", status=2).err
    )


def test_the_estimator_fits_predicts_explains_and_is_saved(tmp_path):
    documents = {str(number): form(number) for number in range(8)}
    days = pd.date_range("2020-06-01", periods=8)
    table = pd.DataFrame({"file": list(documents), "Wrangler": NAMES[4:] + NAMES[:4], "Day": days})
    extractor = clone(FieldExtractor(random_state=1)).fit(documents, table)
    frame = extractor.predict({"new": UNSEEN})
    assert frame.loc[0, ["file", "Wrangler (guess)", "Day (guess)"]].tolist() == [
        "new",
        "Kai Munn",
        "2021-05-09",
    ]
    assert frame.loc[0, "Day"] == (
        datetime.date(2021, 5, 9) if frame.loc[0, "Day (status)"] == "sure" else None
    )
    why = extractor.explain(Document("new", UNSEEN), "Wrangler")
    assert why.winner.candidate == "Kai Munn"
    assert why.base + sum(each.winner for each in why.contributions) == pytest.approx(why.winner.score)
    extractor.save(tmp_path / "mine.model")
    assert FieldExtractor.load(tmp_path / "mine.model").predict({"new": UNSEEN}).equals(frame)
    with pytest.raises(InputError, match="learnt no fields"):
        FieldExtractor.load("wh")
