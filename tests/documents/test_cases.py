"""Small, model-written files of the kinds that trip readers up."""

import json
from pathlib import Path

import pytest

from entityrank import ask, read_documents

FOLDER = Path(__file__).with_name("cases")
CASES = [json.loads(line) for line in (FOLDER / "cases.jsonl").read_text("utf-8").splitlines()]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["file"])
def test_a_case(case):
    path = FOLDER / case["file"]
    if "question" in case:
        assert ask(case["question"], path).ranking[0].candidate in case["answers"], case["fault"]
    else:
        text = " ".join(word for document in read_documents(path) for word in document.text.split())
        assert all(each in text for each in case["text_has"]), case["fault"]
        assert not any(each in text for each in case.get("text_lacks", ())), case["fault"]
