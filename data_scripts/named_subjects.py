"""Ask about a named subject among 40 documents of one form: named_subjects.py DATA/fields train|test [MODEL].

The questions are model-written patterns, filled from each document's labels. A third of them name the subject of a
document that is not among the 40. Nothing is trained on these.
"""

import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import Any

from xopen import xopen

from data_scripts.documents_dev import Outcome, outcome_of, print_misses, print_share, report
from entityrank import Document, build_index
from entityrank.data.answers import answer_key
from entityrank.data.example import HAN

DOCUMENTS, ABSENT = 40, 20
# For each set: its name for the test part, the field that names the subject, and a question for other fields.
_SETS = {
    "sroie": (
        "test",
        "company",
        {
            "total": "What is the total on the receipt from {}?",
            "date": "What is the date of the receipt from {}?",
        },
    ),
    "kleister-nda": ("dev", "party", {"jurisdiction": "Which state's law governs the agreement with {}?"}),
    "acquisitions": (
        "test",
        "acquired",
        {
            "purchaser": "Who is buying {}?",
            "amount": "How much was paid for {}?",
            "seller": "Who is selling {}?",
        },
    ),
}
_WORD = re.compile(rf"[{HAN}]|(?:(?<!\w)[-–]+)?[^\W{HAN}]+(?:(?<=\d)\.\d+)?[+#]*")


def plain_words(text: str) -> str:
    """Without case, articles, punctuation and currency signs, but with signs and decimals; and a space at each end."""
    words = _WORD.findall(answer_key(text))
    return f" {' '.join([word for word in words if word not in ('a', 'an', 'the')] or words or [text])} "


def _with_subjects(path: Path, naming: str, asking: dict[str, str]) -> Iterator[tuple[str, Any]]:
    """In a drawn order, the documents that spell out a value and a subject that no other has."""
    with xopen(path) as file:
        records = list(map(json.loads, file))
    Random(0).shuffle(records)
    taken: list[tuple[str, str]] = []
    for record in records:
        text = plain_words(record["text"])
        names = [name for name in record["fields"][naming] if name[0].isupper() and plain_words(name) in text]
        record["fields"] = {
            field: values
            for field in asking
            if (values := [each for each in record["fields"][field] if plain_words(each) in text])
        }
        if names and record["fields"]:
            name = plain_words(names[0])
            if not any(name in other_text or other in text for other, other_text in taken):
                taken.append((name, text))
                yield names[0].title() if names[0].isupper() else names[0], record


def main(folder: str, part: str, model: str | None = None) -> None:
    outcomes, random = list[Outcome](), Random(0)
    for name, (test, naming, asking) in _SETS.items():
        path = Path(folder, f"{name}-{test if part == 'test' else part}.jsonl.xz")
        drawn = [
            each
            for _, each in zip(range(DOCUMENTS + ABSENT), _with_subjects(path, naming, asking), strict=False)
        ]
        index, own = (
            build_index(Document(str(n), each["text"]) for n, (_, each) in enumerate(drawn[:DOCUMENTS])),
            [],
        )
        for number, (subject, record) in enumerate(drawn):
            field = random.choice(sorted(record["fields"]))
            answers = record["fields"][field] if number < DOCUMENTS else []
            asked = {
                "question": asking[field].format(subject),
                "answers": answers,
                "file": f"{name} {number}",
            }
            own.append(outcome := outcome_of(asked, index, model))
            outcome["is_own_file"] = outcome["source"] == str(number)
        if part == "train":
            print_misses(own)
        _report(name, own)
        outcomes += own
    _report("All", outcomes)


def _report(title: str, outcomes: list[Outcome]) -> None:
    report(title, outcomes)
    print_share(
        "Evidence from the right document", (e for e in outcomes if e["answers"]), lambda e: e["is_own_file"]
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
