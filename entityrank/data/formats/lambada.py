"""LAMBADA (Paperno et al. 2016): a passage whose last word is to be guessed.

The authors' files have one a line, tokenised and in lower case. OpenAI's cased copy has records with a `text`.
"""

import re
from collections.abc import Iterator
from typing import Any

from entityrank._runtime.text_file import TextFile
from entityrank.data.example import PLACEHOLDER, Example
from entityrank.data.fields import Fields, as_text
from entityrank.data.formats import arrow, json_lines, native
from entityrank.errors import InputError

FIELDS = Fields(required=("text",), text=())
_LAST_WORD = re.compile(r"(?<![\w'’-])['’-]*(\w[\w'’-]*)\W*$")
_LAST_TOKEN = re.compile(r"(?<!\S)(\S+)$")
_SENTENCE_END = re.compile(r"""(?<!\b[MD]r)(?<!\bM[sx])(?<!\bMrs)[.!?…]["”’')]*\s+(?![a-z\s])|\n\s*""")
_TOKENISED_SENTENCE_END = re.compile(r" [.!?]+(?: (?:''|'|\)))* ")
_CLOSED_UP = re.compile(r"[a-z]{3}[.,?!]\W")  # punctuation that no tokeniser has split off
_LEAST_QUESTION_WORDS = 4


def recognises(file: TextFile) -> bool:
    """Only the path can show it: the content is plain prose."""
    if "lambada" not in file.place.lower() or not file.is_text or not file.opening:
        return False
    if file.opening[0].startswith("{"):
        return bool(re.match(r'\{\s*"text"\s*:\s*"([^"\\]|\\.)*+"\s*\}$', file.opening[0]))
    return file.suffix == ".txt" and not re.search(rb"@placeholder|XXXXX|\t", file.head)


def read(file: TextFile) -> Iterator[Example]:
    if arrow.recognises(file) or json_lines.recognises(file) or file.suffix in (".csv", ".tsv"):
        return file.parse(native.records(file, FIELDS), example)
    return file.parse(((number, {"text": line}) for number, line in file.lines() if line.strip()), example)


def example(record: Any) -> Example:
    """The last sentence is the question, and those before it are the passage."""
    text = as_text(FIELDS.values(record)["text"], "the text")
    tokenized = bool(_TOKENISED_SENTENCE_END.search(text)) and (text.islower() or not _CLOSED_UP.search(text))
    answer = (_LAST_TOKEN if tokenized else _LAST_WORD).search(text)
    ends = (_TOKENISED_SENTENCE_END if tokenized else _SENTENCE_END).finditer(text)
    starts = reversed([end.end() for end in ends])
    start = next((at for at in starts if len(text[at:].split(None, 9)) >= _LEAST_QUESTION_WORDS), None)
    if answer is None or start is None:
        raise InputError(f"{text[:60]!r} is not several sentences; give each passage whole, on one line")
    question = text[start : answer.start(1)] + PLACEHOLDER
    extra = {key: value for key, value in record.items() if isinstance(value, str) and not FIELDS.field(key)}
    return Example(text[:start].rstrip(), question, answers=(answer[1],), tokenized=tokenized, extra=extra)
