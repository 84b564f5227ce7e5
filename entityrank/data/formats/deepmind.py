"""A DeepMind `.question` file (Hermann et al. 2015): URL, passage, question, answer and entity map."""

import re
from collections.abc import Iterator
from functools import partial

from entityrank._runtime.text_file import TextFile
from entityrank.data.example import PLACEHOLDER, Example
from entityrank.data.formats.tokens import tokens
from entityrank.errors import InputError

_URL = re.compile(r"https?://\S+")
_NAME = re.compile(r"(@entity\d+) ?: ?(.*)")
_LAYOUT = "write the URL, passage, question, answer and entity map, each on lines of its own"


def recognises(file: TextFile) -> bool:
    if file.suffix == ".question":
        return True
    return len(file.opening) > 2 and bool(_URL.fullmatch(file.opening[0])) and PLACEHOLDER in file.opening[2]


def read(file: TextFile) -> Iterator[Example]:
    return file.parse([(1, file.text())], partial(_example, id=file.name.stem))


def _example(text: str, id: str) -> Example:
    lines = [tokens(line) for line in text.split("\n") if line.strip()]
    if len(lines) < 3:
        raise InputError(f"the file stops before its question; {_LAYOUT}")
    _, passage, question, *rest = lines
    if PLACEHOLDER not in question:
        raise InputError(f"the question {question[:60]!r} has no {PLACEHOLDER}; {_LAYOUT}")
    answers = (rest.pop(0),) if rest and not _NAME.match(rest[0]) else ()
    names = []
    for line in rest:
        if not (entry := _NAME.match(line)):
            raise InputError(f"{line[:60]!r} is not an entry of the entity map; write it as @entity1:Name")
        if entry[2]:
            names.append((entry[1], entry[2]))
    return Example(passage, question, id=id, answers=answers, tokenized=True, entity_names=tuple(names))
