"""The text files of Chen et al. (2016): question, answer, passage and a blank line, over and over."""

from collections.abc import Iterator

from entityrank._runtime.text_file import TextFile
from entityrank.data.example import ENTITY_MARKER, PLACEHOLDER, Example
from entityrank.data.formats.tokens import tokens
from entityrank.data.records import joined_placeholder
from entityrank.errors import InputError

_LAYOUT = "write the question, the answer and the passage on a line each"


def recognises(file: TextFile) -> bool:
    return any(map(_is_question, file.opening)) and any(map(ENTITY_MARKER.search, file.opening))


def read(file: TextFile) -> Iterator[Example]:
    return file.parse(file.blocks(_is_question, most=3), _example)


def _is_question(line: str) -> bool:
    return PLACEHOLDER in joined_placeholder(line)


def _example(lines: list[str]) -> Example:
    question, *rest = map(tokens, lines)
    if PLACEHOLDER not in question:
        raise InputError(f"the question {question[:60]!r} has no {PLACEHOLDER}; {_LAYOUT}")
    if not rest or " " not in rest[-1]:
        raise InputError(f"the question has no passage; {_LAYOUT}")
    *answers, passage = rest
    if answers and " " in answers[0]:
        raise InputError(f"the answer {answers[0][:60]!r} is not one token; {_LAYOUT}")
    return Example(passage, question, answers=tuple(answers), tokenized=True)
