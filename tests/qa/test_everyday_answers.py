"""`ask` on small, model-written files of the kinds that trip readers up."""

import json
from pathlib import Path

import pytest

from entityrank import ask

FOLDER = Path(__file__).with_name("cases")
CASES = [json.loads(line) for line in (FOLDER / "cases.jsonl").read_text("utf-8").splitlines()]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["file"])
def test_a_case(case):
    assert ask(case["question"], FOLDER / case["file"]).answer in case["answers"]


@pytest.mark.parametrize(
    ("text", "question", "answer"),
    [
        ("On Monday the low was 3°C and on Friday the low was -4°C.", "What was the low on Friday?", "-4°C"),
        ("The hall was cleaned by 🧹Ivy Moss🧹 on Sunday.", "Who cleaned the hall?", "Ivy Moss"),
        (
            "Ask Cy Poe.\n\nPhone: +44 20 7946 0958\n\nRoom: 12",
            "What is the phone number?",
            "+44 20 7946 0958",
        ),
        ("Version 2.4.1 fixed the crash. It came out in May.", "Which version fixed the crash?", "2.4.1"),
        (
            "The ferry stayed in port because the wind was strong.",
            "Why did the ferry stay in port?",
            "wind was strong",
        ),
        ("Total assets were $4,210 million in 2020.", "Total assets were ___", "$4,210 million"),
    ],
)
def test_an_answer_keeps_what_belongs_to_it(text, question, answer):
    assert answer in ask(question, text=text).answer


@pytest.mark.parametrize("question", ["What is the contract price?", "The contract price is ___"])
def test_no_part_of_a_number_is_offered(question):
    answers = ask(question, text="The contract price is ¥220,000,000元 in all.", top=50)
    numbers = [each.candidate for each in answers.ranking if "220" in each.candidate]
    assert numbers and all("220,000,000" in each for each in numbers)


def test_a_yes_or_no_question_gets_evidence_and_a_notice():
    answers = ask("Did Ann Lee sell the mill?", text="Ann Lee sold the mill in 1990. Bob Roe bought a ship.")
    assert answers.answer is None and "yes or a no" in answers.note
    assert "sold the mill" in answers.ranking[0].evidence


@pytest.mark.parametrize(
    ("first", "second"), [("Landlord", "Tenant"), ("Buyer", "Seller"), ("Licensee", "Licensor")]
)
def test_parties_are_told_apart_by_their_defined_terms(first, second):
    text = (
        f'This agreement is made between Harbour Estates Ltd (the "{first}") and Oakhill Foods, Inc., '
        f'a Delaware corporation (the "{second}"). The {second} shall write to the {first} each month.'
    )
    assert "Harbour Estates" in ask(f"Who is the {first.lower()}?", text=text).answer
    assert "Oakhill Foods" in ask(f"Who is the {second.lower()}?", text=text).answer
