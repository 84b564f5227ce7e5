"""The formats by name. A new one is a module with two functions, and a row here.

A file has the first format in its table that recognises it.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Generic, TypeVar

from entityrank._runtime.text_file import TextFile
from entityrank.data.example import Document, Example
from entityrank.data.fields import Renaming
from entityrank.data.formats import arrow, cbt, chen, deepmind, hfl, lambada, mctest, native, triviaqa

Record = TypeVar("Record", Example, Document)


@dataclass(frozen=True)
class Format(Generic[Record]):
    recognises: Callable[[TextFile], bool]
    read: Callable[[TextFile], Iterator[Record]]
    binary: bool = False  # its files need not be text


ANSWER_SUFFIXES = (mctest.ANSWERS, hfl.ANSWERS)  # such a file is read with the questions of the same name

_LAYOUTS = ("squad", "mrqa", "record", "race", "dream", "wikihop", "msmarco", "gap")


def question_formats(renaming: Renaming) -> dict[str, Format[Example]]:
    read = partial(native.read, renaming)
    return {
        "lambada": Format(lambada.recognises, lambada.read, binary=True),
        "parquet": Format(arrow.recognises, read, binary=True),
        "hfl": Format(hfl.recognises, hfl.read),
        "mctest": Format(mctest.recognises, mctest.read),
        "deepmind": Format(deepmind.recognises, deepmind.read),
        "triviaqa": Format(triviaqa.recognises, partial(triviaqa.read, renaming), binary=True),
        "jsonl": Format(native.is_json, partial(read, container="json")),
        "csv": Format(partial(native.is_csv, renaming), partial(read, container="csv")),
        "cbt": Format(cbt.recognises, cbt.read),
        "chen": Format(chen.recognises, chen.read),
        # These are other names for the above, since a record's keys show its layout.
        **dict.fromkeys(("json", "arrow", *_LAYOUTS), Format(lambda _: False, read, binary=True)),
    }
