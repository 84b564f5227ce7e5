import csv

import pytest

from entityrank import InputError, adapt, ask

NAMES = [
    "Ann Lee",
    "Bob Roe",
    "Cora Diaz",
    "Dev Shah",
    "Edith Moss",
    "Finn Gale",
    "Gus Hart",
    "Hana Ito",
    "Ivo Kern",
]
QUESTION = "Who is the wrangler?"


def form(number):
    """Only the answers show that this office calls its second signatory the wrangler."""
    first, second = NAMES[number], NAMES[number - 4]
    return f"The order was raised by {first}. It was countersigned by {second}."


def test_it_learns_a_users_own_term(cli, tmp_path):
    (folder := tmp_path / "orders").mkdir()
    for number in range(8):
        (folder / f"{number}.txt").write_text(form(number))
    with (tmp_path / "questions.csv").open("w", newline="") as file:
        rows = [(QUESTION, f"{number}.txt", NAMES[number - 4].lower()) for number in range(8)]
        csv.writer(file).writerows(
            [("question", "file", "answers"), *rows, (QUESTION, "0.txt", "Nobody Here")]
        )
    assert "8 of the 9" in cli("adapt", tmp_path / "questions.csv", folder, "-o", tmp_path / "mine.model").err

    def best(model):
        unseen = "The order was raised by Jo Lamb. It was countersigned by Kai Munn."
        return ask(QUESTION, text=unseen, model=model, min_probability=0).answer

    others = [{"question": QUESTION, "file": f"{n}.txt", "answers": [NAMES[n]]} for n in range(8)]
    assert (best(tmp_path / "mine.model"), best(adapt(others, folder))) == ("Kai Munn", "Jo Lamb")


def test_too_few_answers_and_other_models_are_refused(sample):
    questions = [{"question": "Who founded Skerry Air?", "answers": ["Moira Tennant"]}]
    with pytest.raises(InputError, match="1 of the 1 questions"):
        adapt(questions, sample / "article.txt")
    with pytest.raises(InputError, match="only wh"):
        adapt(questions, sample / "article.txt", model="news")
