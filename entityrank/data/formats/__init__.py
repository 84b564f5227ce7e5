"""The formats by name. A new one is a module with two functions, and a row here.

A file has the first format in its table that recognises it.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Generic, TypeVar

from entityrank.data.example import Document, Example
from entityrank.data.formats import (
    cbt,
    chen,
    deepmind,
    hfl,
    json_lines,
    lambada,
    mctest,
    mrqa,
    native,
    race,
    record,
    squad,
    table,
)
from entityrank.data.records import QUESTION_FIELDS
from entityrank.data.text_file import TextFile

Record = TypeVar("Record", Example, Document)


@dataclass(frozen=True)
class Format(Generic[Record]):
    recognises: Callable[[TextFile], bool]
    read: Callable[[TextFile], Iterator[Record]]


ANSWER_SUFFIXES = (mctest.ANSWERS, hfl.ANSWERS)  # such a file is read with the questions of the same name

QUESTION_FORMATS: dict[str, Format[Example]] = {
    "hfl": Format(hfl.recognises, hfl.read),
    "mctest": Format(mctest.recognises, mctest.read),
    "race": Format(race.recognises, race.read),
    "deepmind": Format(deepmind.recognises, deepmind.read),
    "squad": Format(squad.recognises, squad.read),
    "record": Format(record.recognises, record.read),
    "mrqa": Format(mrqa.recognises, mrqa.read),
    "jsonl": Format(json_lines.recognises, native.read_json_lines),
    "csv": Format(partial(table.recognises, fields=QUESTION_FIELDS), native.read_csv),
    "cbt": Format(cbt.recognises, cbt.read),
    "chen": Format(chen.recognises, chen.read),
    "lambada": Format(lambada.recognises, lambada.read),
}
