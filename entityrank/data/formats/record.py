"""ReCoRD (Zhang et al. 2018), as SuperGLUE's JSON Lines or as the authors' one JSON object."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from entityrank.data.example import Example
from entityrank.data.fields import wrong_type
from entityrank.data.formats import json_lines, nested
from entityrank.data.ranking import normalize_answer
from entityrank.data.records import RecordParser
from entityrank.data.text_file import TextFile

_HIGHLIGHT = re.compile(r"^@highlight$", re.MULTILINE)


def recognises(file: TextFile) -> bool:
    return nested.opens_with_keys(file, "passage{", "entities[")


def read(file: TextFile) -> Iterator[Example]:
    if nested.opens_with_keys(file, "data["):
        for number, record in enumerate(json_lines.data_list(file), 1):
            yield from nested.questions(file, record, _reader_for, f"passage {number}: ")
    else:
        for line, record in json_lines.records(file):
            yield from nested.questions(file, record, _reader_for, line=line)


def _reader_for(record: Mapping[str, Any]) -> nested.Reader:
    entities = nested.listed(record.get("passage"), "entities")
    text = record["passage"].get("text")
    if not isinstance(text, str):
        raise wrong_type("the passage's 'text'", "text", text)
    shared = {
        # Spaces keep the offsets right, and leave a blank line that ends the sentence.
        "passage": _HIGHLIGHT.sub(lambda marker: " " * len(marker[0]), text),
        "candidates": _candidates(text, entities),
    }
    parser = RecordParser()

    def read_query(entry: Mapping[str, Any]) -> Example:
        id = nested.id_in(entry, "idx", "id")
        example = parser.example({**shared, "question": entry.get("query"), "id": id})
        # The official rule also accepts an entity that differs only in case, punctuation or articles.
        answers = nested.answers_in(entry)
        wordings = set(map(normalize_answer, answers))
        alike = (each.name for each in example.candidates or () if normalize_answer(each.name) in wordings)
        return replace(example, answers=tuple(dict.fromkeys([*answers, *alike])))

    return read_query


def _candidates(text: str, entities: list[Any]) -> list[dict[str, Any]]:
    mentions: dict[str, list[list[int]]] = {}
    for entity in entities:
        match entity:
            case {"start": int(start), "end": int(last)} if 0 <= start <= last < len(text):
                mentions.setdefault(text[start : last + 1].strip(), []).append([start, last + 1])
            case _:
                raise wrong_type("an entity", f"an object with 0 <= start <= end < {len(text)}", entity)
    return [{"name": name, "mentions": spans} for name, spans in mentions.items() if name]
