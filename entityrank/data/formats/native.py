"""entityrank's own questions: the same fields as JSON Lines or as CSV."""

from collections.abc import Iterator

from entityrank.data.example import Example
from entityrank.data.formats import json_lines, table
from entityrank.data.records import QUESTION_FIELDS, RecordParser
from entityrank.data.text_file import TextFile


def read_json_lines(file: TextFile) -> Iterator[Example]:
    return file.parse(json_lines.records(file), RecordParser().example)


def read_csv(file: TextFile) -> Iterator[Example]:
    return file.parse(table.records(file, QUESTION_FIELDS), RecordParser().example)
