"""The Children's Book Test (Hill et al. 2016): 20 numbered sentences, then a question with candidates."""

import re
from collections.abc import Iterator

from entityrank._runtime.text_file import TextFile
from entityrank.data.example import Candidate, Example
from entityrank.data.formats.tokens import tokens
from entityrank.errors import InputError

_QUESTION_NUMBER = 21
_NUMBERED = re.compile(r"(\d{1,2})(?:\s+|$)(.*)")
_LAYOUT = "write 20 numbered sentences, then 21, the question, a tab, the answer, two tabs and the candidates"


def recognises(file: TextFile) -> bool:
    numbered = sum(bool(_NUMBERED.match(line)) for line in file.opening)
    return numbered > len(file.opening) / 2 and any("XXXXX" in line for line in file.opening)


def read(file: TextFile) -> Iterator[Example]:
    return file.parse(file.blocks(_is_first_sentence, most=_QUESTION_NUMBER), _example)


def _is_first_sentence(line: str) -> bool:
    return line.split(maxsplit=1)[0] == "1"


def _example(lines: list[str]) -> Example:
    texts = []
    for expected, line in enumerate(lines, 1):
        numbered = _NUMBERED.match(line)
        if not numbered or int(numbered[1]) != expected:
            raise InputError(f"{line[:40]!r} stands where sentence {expected} should; {_LAYOUT}")
        texts.append(numbered[2])
    if len(texts) < _QUESTION_NUMBER:
        raise InputError(f"the record stops after sentence {len(texts)}; {_LAYOUT}")
    question, *cells = [tokens(cell) for cell in texts.pop().split("\t") if cell.strip()] or [""]
    if "XXXXX" not in question:
        raise InputError(f"the question {question[:60]!r} has no XXXXX; mark its blank")
    if len(cells) not in (1, 2) or "|" not in cells[-1]:
        raise InputError(f"the question is not followed by its candidates, as in Ada|Bo; {_LAYOUT}")
    passage = "\n".join(tokens(text) for text in texts if text)
    return Example(
        passage, question, answers=tuple(cells[:-1]), candidates=_candidates(cells[-1]), tokenized=True
    )


def _candidates(cell: str) -> tuple[Candidate, ...]:
    # Two bars in a row mean that the bar itself is a candidate.
    names = (name.strip() or ("|" if "||" in cell else "") for name in cell.split("|"))
    return tuple(Candidate(name) for name in dict.fromkeys(names) if name)
