"""The formats by name. A new one is a module with two functions, and a row here.

A file has the first format in its table that recognises it.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Generic, TypeVar

from entityrank.data.example import Document, Example
from entityrank.data.formats import (
    articles,
    cbt,
    chen,
    deepmind,
    json_lines,
    native,
    plain_text,
    story,
    table,
)
from entityrank.data.records import QUESTION_FIELDS
from entityrank.data.text_file import TextFile

Record = TypeVar("Record", Example, Document)


@dataclass(frozen=True)
class Format(Generic[Record]):
    recognises: Callable[[TextFile], bool]
    read: Callable[[TextFile], Iterator[Record]]


QUESTION_FORMATS: dict[str, Format[Example]] = {
    "deepmind": Format(deepmind.recognises, deepmind.read),
    "jsonl": Format(json_lines.recognises, native.read_json_lines),
    "csv": Format(partial(table.recognises, fields=QUESTION_FIELDS), native.read_csv),
    "cbt": Format(cbt.recognises, cbt.read),
    "chen": Format(chen.recognises, chen.read),
}

DOCUMENT_FORMATS: dict[str, Format[Document]] = {
    "story": Format(story.recognises, story.read),
    "jsonl": Format(json_lines.recognises, articles.read_json_lines),
    "csv": Format(partial(table.recognises, fields=articles.FIELDS), articles.read_csv),
    "text": Format(plain_text.recognises, plain_text.read),
}
