"""The Chinese cloze sets PD&CFT (Cui et al. 2016) and CMRC 2017 (Cui et al. 2018).

Each line is a label, `|||` and a sentence. A PD&CFT question ends in `||| answer`. A CMRC question has a label
such as `<qid_7>`, under which a file beside holds its answer.
"""

import re
from collections.abc import Iterator, Mapping

from entityrank._runtime.text_file import TextFile
from entityrank.data.example import PLACEHOLDER, Example, with_one_blank
from entityrank.data.formats.tokens import tokens
from entityrank.errors import InputError

ANSWERS = ".answer"
_BARS = "|||"
_LINE = re.compile(r"(\d+|<qid_\w+>)\s*\|\|\|(.*)")
_MOST_LINES = 100_000


def recognises(file: TextFile) -> bool:
    return any(re.match(r"\d+\s*\|\|\|", line) for line in file.opening[:3])


def read(file: TextFile) -> Iterator[Example]:
    entries = (line.partition(_BARS) for line in file.companion(ANSWERS) or ())
    key = {label.strip(): tokens(answer) for label, _, answer in entries}
    return file.parse(file.blocks(_is_first, most=_MOST_LINES), lambda lines: _example(lines, key))


def _is_first(line: str) -> bool:
    return line.partition(_BARS)[0].strip() == "1"


def _example(lines: list[str], key: Mapping[str, str]) -> Example:
    parts = []
    for line in lines:
        if not (found := _LINE.fullmatch(line)):
            raise InputError(
                f"{line[:40]!r} does not start with a number and {_BARS}; write one sentence a line"
            )
        parts.append(found.groups())
    *sentences, (label, last) = parts
    question, bars, answer = last.partition(_BARS)
    if label.isdigit() and not bars:
        raise InputError(
            f"the record has no question; end it with `N {_BARS} question {_BARS} answer` or `<qid_N>`"
        )
    if key and not label.isdigit() and label not in key:
        raise InputError(f"the {ANSWERS} file has no line for {label}; add it")
    answer = tokens(answer) or key.get(label, "")
    passage = "\n".join(filter(None, (tokens(text) for _, text in sentences)))
    return Example(
        passage.replace("XXXXX", PLACEHOLDER),  # marks the blanked sentence, which is no evidence
        with_one_blank(tokens(question)),
        id="" if label.isdigit() else label.strip("<>"),
        answers=(answer,) if answer else (),
        tokenized=True,
    )
