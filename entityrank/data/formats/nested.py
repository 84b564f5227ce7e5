"""What SQuAD, MRQA and ReCoRD share: a passage that holds a list of questions under `qas`."""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from entityrank.data.example import Example, with_one_blank
from entityrank.data.fields import as_list, as_text, wrong_type
from entityrank.data.text_file import TextFile
from entityrank.errors import InputError

Reader = Callable[[Mapping[str, Any]], Example]


def opens_with_keys(file: TextFile, *keys: str) -> bool:
    """Whether the file is JSON with each of these near its start. `data[` is the key `data` with a list."""
    opening = "".join(file.opening)
    patterns = (rf'"{key[:-1]}"\s*:\s*{re.escape(key[-1])}' for key in keys)
    return opening.startswith("{") and all(re.search(pattern, opening) for pattern in patterns)


def listed(record: object, key: str) -> list[Any]:
    if not isinstance(record, Mapping):
        raise wrong_type("a record", f"an object with '{key}'", record)
    if not isinstance(record.get(key), list):
        raise wrong_type(f"'{key}'", "a list", record.get(key))
    return record[key]


def questions(
    file: TextFile, record: Any, reader_for: Callable[[Any], Reader], place: str = "", line: int | None = None
) -> Iterator[Example]:
    """The questions on one passage. A bad question is rejected alone, and a bad passage with them all."""
    try:
        entries, read = listed(record, "qas"), reader_for(record)
    except InputError as error:
        file.reject(f"{place}{error}", line)
        return
    for number, entry in enumerate(entries, 1):
        try:
            if not isinstance(entry, Mapping):
                raise wrong_type("it", "an object", entry)
            example = read(entry)
        except InputError as error:
            file.reject(f"{place}question {number}: {error}", line)
        else:
            yield example


def id_in(entry: Mapping[str, Any], *keys: str) -> str:
    return next((as_text(entry[key], "the id") for key in keys if entry.get(key) not in (None, "")), "")


def answers_in(entry: Mapping[str, Any]) -> tuple[str, ...]:
    answers = (
        each.get("text") if isinstance(each, Mapping) else each for each in as_list(entry.get("answers"))
    )
    return tuple(dict.fromkeys(as_text(answer, "an answer") for answer in answers))


def plain_question(passage: str, entry: Mapping[str, Any], group: str = "") -> Example:
    question = with_one_blank(as_text(entry.get("question"), "the question"))
    return Example(passage, question, id_in(entry, "qid", "id"), group, answers_in(entry))
