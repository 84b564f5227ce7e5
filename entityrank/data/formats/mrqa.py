"""MRQA 2019 (Fisch et al.): an optional header line, then a passage and its questions on each line."""

import re
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

from entityrank.data.example import Example
from entityrank.data.fields import as_text
from entityrank.data.formats import json_lines, nested
from entityrank.data.text_file import TextFile

_SEPARATORS = re.compile(r" ?(?:\[(?:DOC|TLE|PAR|SEP)\]\s*)+")


def recognises(file: TextFile) -> bool:
    signs = (("header{", 'dataset"'), ('context"', "qas["), ('context"', "context_tokens["))
    return any(nested.opens_with_keys(file, *keys) for keys in signs)


def read(file: TextFile) -> Iterator[Example]:
    for line, record in json_lines.records(file):
        if not (isinstance(record, Mapping) and record.keys() == {"header"}):
            yield from nested.questions(file, record, _reader_for, line=line)


def _reader_for(record: Mapping[str, Any]) -> nested.Reader:
    passage = _SEPARATORS.sub("\n\n", as_text(record.get("context"), "'context'"))
    return partial(nested.plain_question, passage.strip())
