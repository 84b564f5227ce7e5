"""What `ask` claims: the statuses, the named subject, and whole lists."""

import json

import pytest

from entityrank import Document, ask, build_index
from entityrank.qa.subjects import find_subject

MILL = "Ann Lee sold the mill in 1990. Bob Roe bought a ship."


def test_a_sure_answer_is_a_value_and_an_unsure_one_only_a_guess(cli, tmp_path):
    (path := tmp_path / "mill.txt").write_text(MILL)
    command = ("ask", "Who sold the mill?", path)
    sure, unsure = (json.loads(cli(*command, "--json", *more).out) for more in ((), ("--min-probability", 1)))
    assert [sure[key] for key in ("status", "answer", "guess")] == ["sure", "Ann Lee", None]
    assert [unsure[key] for key in ("status", "answer", "guess")] == ["unsure", None, "Ann Lee"]
    assert unsure["evidence"] == sure["evidence"] and "wh-transformer" in unsure["note"]
    shown = cli(*command, "--min-probability", 1).out
    assert "Answer:" not in shown and shown.index("sold the mill in") < shown.index(
        "Guess, to be checked: Ann Lee"
    )


def test_an_absent_answer_has_neither_guess_nor_evidence():
    answers = ask("Who sold the mill to Cy Poe?", text=MILL)
    assert (answers.status, answers.answer, answers.guess, answers.evidence) == ("absent", None, None, None)
    assert "Not stated" in repr(answers) and "Cy Poe" in answers.note and "Ann Lee" not in repr(answers)


def test_a_yes_or_no_question_shows_evidence_and_no_probability():
    answers = ask("Did Ann Lee sell the mill?", text=MILL)
    assert (answers.status, answers.guess, answers.probability) == ("unsure", None, None)
    assert "sold the mill" in repr(answers) and "%" not in repr(answers)


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("What is the monthly rent of Fenwick Bakery?", "$1,850"),
        ("what is the monthly rent of lantern pottery", "$640"),
        ("When does Marlow Freight's lease begin?", "1 October 2023"),
        ("The monthly rent of Lantern Pottery is ___", "$640"),
        ("What is the monthly rent of Corner Pharmacy?", None),
        ("What is the monthly rent of Marlow Bakery?", None),
    ],
)
def test_the_named_subject_chooses_the_document(sample, question, answer):
    answers = ask(question, sample / "leases")
    assert (answers.status, answers.answer) == ("sure" if answer else "absent", answer)


def test_one_of_several_documents_answers_is_not_sure(sample):
    answers = ask("How much is the deposit?", sample / "leases")
    assert answers.status == "unsure" and "name the one" in answers.note


@pytest.fixture(scope="module")
def staff():
    texts = {
        "a.txt": "Ann T. Lee reports to Bob Roe in Germany.",
        "b.txt": "Ms Hollingsworth was hired. She reports to Lee, Cy.",
        "dara-quill.txt": "She was hired in Italy under the reference AB-1042.",
    }
    return build_index(Document(*each) for each in texts.items())


@pytest.mark.parametrize(
    ("name", "documents", "chance"),
    [
        ("Ann Lee", [0], 1),
        ("Cy Lee", [1], 1),
        ("Dara Quill", [2], 1),
        ("AB-1042", [2], 1),
        ("Ms Hollingswrth", [1], 1),
        ("Jo Hollingsworth", [1], 0.6),
        ("Ann Roe", [], 0.01),
        ("Hollingsworth Pharmacy", [1], 0.6),
        ("Zed Roe", [], 0.01),
        ("AB-1043", [], 0.01),
        ("the German HR team on Nov 2", [], 1),
        ("him in the United States", [], 1),
        ("the Italian", [2], 1),
    ],
)
def test_a_name_is_found_however_it_is_written(staff, name, documents, chance):
    subject = find_subject(staff, f"Who hired {name}?")
    assert ([each.start for each in subject.documents], subject.chance) == (documents, chance)


def test_each_passage_knows_its_document():
    sizes = [1, 5, 1, 2, 9]
    index = build_index(
        Document(str(n), "The mill was sold again. " * 60 * size) for n, size in enumerate(sizes)
    )
    files = [index.passage(number).file for number in range(len(index))]
    for number, file in enumerate(files):
        assert list(index._documents.holding(number)) == [n for n, each in enumerate(files) if each == file]


def test_a_question_in_other_words_finds_its_passage():
    filler = [
        f"Clause {n}. The gardens are watered on day {n}, and the gates are painted green. " * 14
        for n in range(14)
    ]
    text = "\n\n".join([*filler[:9], "The balance payable is $4,210. " + filler[0], *filler[9:]])
    assert ask("How much do we owe?", text=text).ranking[0].candidate == "$4,210"


@pytest.mark.parametrize(
    ("text", "question", "items"),
    [
        (
            "The firm has offices in Norway, Kenya and Peru.",
            "Which countries has it offices in?",
            "Norway|Kenya|Peru",
        ),
        ("The mill was founded by Ann Lee and Bob Roe in 1990.", "Who founded the mill?", "Ann Lee|Bob Roe"),
        ("Present: Ann Lee, Bob Roe, Cy Poe\n\nAbsent: Di Fox", "Who was present?", "Ann Lee|Bob Roe|Cy Poe"),
        (
            "Bring these things:\n\n- a tent\n- two maps\n- a stove",
            "What things must I bring?",
            "a tent|two maps|a stove",
        ),
        (
            "Attendees:\n\n- Ann Lee, Norvik\n- Bob Roe, Telion\n- Cy Poe, Ostex",
            "Who attended for Telion?",
            "",
        ),
        ("The mill was sold to Ann Lee, a baker, and the ship sank.", "Who bought the mill?", ""),
        ("The office is in Austin, Texas, and opens at nine.", "Where is the office?", ""),
    ],
)
def test_a_list_is_whole(text, question, items):
    answers = ask(question, text=text, min_probability=0)
    assert "|".join(answers.items) == items
    assert not items or answers.answer == "; ".join(answers.items)
