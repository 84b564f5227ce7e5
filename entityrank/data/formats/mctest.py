"""MCTest (Richardson et al. 2013): a story and its four questions on each line, with the answers in a file beside."""

import re
from collections.abc import Iterator

from entityrank._runtime.text_file import TextFile
from entityrank.data.example import Example
from entityrank.data.layouts import Native, multiple_choice
from entityrank.data.records import as_examples
from entityrank.errors import InputError

ANSWERS = ".ans"
_KIND = re.compile(r"(?:one|multiple):\s*")
_STORY_CELLS, _QUESTION_CELLS = 3, 5


def recognises(file: TextFile) -> bool:
    return any(_KIND.match(cell) for line in file.opening for cell in line.split("\t")[_STORY_CELLS:][:1])


def read(file: TextFile) -> Iterator[Example]:
    stories = [(number, line.strip()) for number, line in file.lines() if line.strip()]
    key = file.companion(ANSWERS)
    if key is not None and len(key) != len(stories):
        raise file.error(
            f"there are {len(stories)} stories but {len(key)} lines in the {ANSWERS} file; give a line for each"
        )
    records = (
        (number, (line, key[at].split() if key else None)) for at, (number, line) in enumerate(stories)
    )
    for questions in file.parse(records, lambda record: as_examples(_story(*record))):
        yield from questions


def _story(line: str, letters: list[str] | None) -> list[Native]:
    cells = line.split("\t")
    if len(cells) <= _STORY_CELLS or (len(cells) - _STORY_CELLS) % _QUESTION_CELLS:
        raise InputError(
            f"the line has {len(cells)} cells; write an id, properties, the story, and then each question with four "
            "options, with tabs between"
        )
    starts = range(_STORY_CELLS, len(cells), _QUESTION_CELLS)
    if letters is not None and len(letters) != len(starts):
        raise InputError(
            f"the story has {len(starts)} questions but {len(letters)} answers in the {ANSWERS} file"
        )
    story = cells[2].replace("\\newline", "\n").replace("\\tab", " ")
    return [
        multiple_choice(
            story,
            _KIND.sub("", cells[start], count=1),
            cells[start + 1 : start + _QUESTION_CELLS],
            letters[number] if letters else None,
            f"{cells[0].strip()}-{number + 1}",
        )
        for number, start in enumerate(starts)
    ]
