"""SQuAD 1.1 (Rajpurkar et al. 2016): one JSON object of articles, their paragraphs and their questions."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

from entityrank.data.example import Example
from entityrank.data.fields import as_text
from entityrank.data.formats import json_lines, nested
from entityrank.data.text_file import TextFile
from entityrank.errors import InputError


def recognises(file: TextFile) -> bool:
    return nested.opens_with_keys(file, "data[", "paragraphs[")


def read(file: TextFile) -> Iterator[Example]:
    for number, article in enumerate(json_lines.data_list(file), 1):
        try:
            paragraphs, title = nested.listed(article, "paragraphs"), nested.id_in(article, "title")
        except InputError as error:
            file.reject(f"article {number}: {error}")
            continue
        for place, paragraph in enumerate(paragraphs, 1):
            where = f"article {number}, paragraph {place}: "
            yield from nested.questions(file, paragraph, partial(_reader_for, title), where)


def _reader_for(title: str, paragraph: Mapping[str, Any]) -> nested.Reader:
    return partial(nested.plain_question, as_text(paragraph.get("context"), "'context'"), group=title)
