"""RACE (Lai et al. 2017): each file is one JSON object, with an article and lists of questions, options and answers."""

from collections.abc import Iterator
from typing import Any

from entityrank.data.example import Example
from entityrank.data.formats import json_lines, nested
from entityrank.data.formats.options import multiple_choice
from entityrank.data.text_file import TextFile
from entityrank.errors import InputError


def recognises(file: TextFile) -> bool:
    return nested.opens_with_keys(file, "options[", "questions[", 'article"')


def read(file: TextFile) -> Iterator[Example]:
    for questions in file.parse(json_lines.records(file), lambda record: _article(record, file.name.stem)):
        yield from questions


def _article(record: Any, name: str) -> list[Example]:
    questions, options = nested.listed(record, "questions"), nested.listed(record, "options")
    letters = nested.listed(record, "answers") if "answers" in record else [None] * len(questions)
    if not len(questions) == len(options) == len(letters):
        raise InputError(
            f"there are {len(questions)} questions, {len(options)} lists of options and {len(letters)} answers; "
            "give as many of each"
        )
    name = nested.id_in(record, "id").removesuffix(".txt") or name
    return [
        multiple_choice(record.get("article"), *parts, f"{name}-{number}")
        for number, parts in enumerate(zip(questions, options, letters, strict=True), 1)
    ]
