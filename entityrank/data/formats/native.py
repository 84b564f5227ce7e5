"""Questions as records with named fields, in JSON, CSV, Parquet or Arrow."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from entityrank._runtime.text_file import TextFile
from entityrank.data.example import Example
from entityrank.data.fields import Fields, Renaming
from entityrank.data.formats import arrow, json_lines, table
from entityrank.data.layouts import OTHER_PASSAGE_NAMES
from entityrank.data.records import Placed, RecordParser

_GAP_HEADER = Fields(required=("offset",), offset=("Pronoun-offset",))
_QUESTION_KEY = re.compile(rb'"(questions?|query|qas|paragraphs|passages?|supports)"\s*:', re.IGNORECASE)


def is_json(file: TextFile) -> bool:
    """In a folder, an indented JSON file is as likely to be a data set's description as its questions."""
    if not file.opening or not re.match(r'\[\s*([\[{]|$)|\{\s*("|$)', file.opening[0]):
        return json_lines.recognises(file)
    return file.named or json_lines.recognises(file) or bool(_QUESTION_KEY.search(file.head))


def is_csv(renaming: Renaming, file: TextFile) -> bool:
    return table.recognises(file, _header(renaming, file))


def read(renaming: Renaming, file: TextFile, container: str = "") -> Iterator[Example]:
    return RecordParser(renaming, file.on_bad).examples(records(file, _header(renaming, file), container))


def records(file: TextFile, fields: Fields, container: str = "") -> Placed:
    """A file's records with their places. `container` is `csv` or `json`, unless the file is to show it."""
    if arrow.recognises(file):
        return ((file.where(f"row {number}"), row) for number, row in enumerate(arrow.rows(file), 1))
    if container == "csv" or (not container and file.suffix in (".csv", ".tsv")):
        return ((file.where(line), row) for line, row in table.records(file, fields))
    return _json_records(file)


def _header(renaming: Renaming, file: TextFile) -> Fields:
    if any("Pronoun-offset" in line for line in file.opening[:1]):
        return _GAP_HEADER
    own = {field: (names[0], names[0].partition(".")[0]) for field, names in renaming.sources.items()}
    return Fields(
        required=("passage", "question"),
        question=("query", *own.get("question", ())),
        passage=("context", *OTHER_PASSAGE_NAMES, *own.get("passage", ())),
        answers=("answer", *own.get("answers", ())),
    )


def _json_records(file: TextFile) -> Placed:
    for line, value in json_lines.records(file):
        held = _held_records(value)
        if held is None:
            yield file.where(line), value
        else:
            place = file.where(line if line > 1 else None)
            yield from ((f"{place}, record {number}", record) for number, record in enumerate(held, 1))


def _held_records(value: Any) -> Any:
    """The records in an array, under `data`, or in a data frame as pandas writes one. None for one record."""
    match value:
        case dict() if isinstance(value.get("question") or value.get("query"), str):
            return None
        case [dict() | [list(), *_], *_] | []:
            return value
        case {"columns": list(names), "data": [list(), *_] as rows}:
            return (
                dict(zip(map(str, names), row, strict=False)) if type(row) is list else row for row in rows
            )
        case {"data": [dict(), *_] | [] as held}:
            return held
        case dict() if value and "header" not in value and all(type(each) is dict for each in value.values()):
            index: Mapping[str, Any] = next(iter(value.values()))
            is_by_column = all(each.keys() == index.keys() for each in value.values())
            if not is_by_column or "".join(value).isdigit() or "question" in index:
                return value.values()
            return ({name: column[row] for name, column in value.items()} for row in index)
    return None
