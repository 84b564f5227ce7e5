"""The values in a JSON Lines file, or in a JSON file."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from entityrank._runtime.limits import MOST_JSON_LEVELS, MOST_OBJECT_CHARACTERS
from entityrank._runtime.text_file import Line, TextFile

_SUFFIXES = (".jsonl", ".ndjson")
_OBJECT_START = re.compile(r'\{\s*"')


def recognises(file: TextFile) -> bool:
    by_name = file.suffix in _SUFFIXES or (file.named and file.suffix == ".json")
    return by_name or any(map(_OBJECT_START.match, file.opening[:1]))


def records(file: TextFile) -> Iterator[tuple[int, Any]]:
    """Yield each line's value with its number. A value that spans the lines is the only one."""
    first = file.opening[0] if file.opening else ""
    if file.suffix in _SUFFIXES:
        is_whole = bool(re.fullmatch(r"\{|\[(\s*\{.*)?", first))
    else:
        is_whole = len(file.opening) > 1 and (first[:1] == "[" or first.endswith(("{", "[", ",", ":")))
    if is_whole or file.suffix not in _SUFFIXES:
        file.limit = MOST_OBJECT_CHARACTERS
    lines: Iterable[Line] = [(1, file.text(checked=False))] if is_whole else file.lines()
    for number, text in lines:
        if not text or text.isspace():
            continue
        try:
            value = json.loads(text)
        except RecursionError:
            file.reject(f"the JSON is nested too deeply; keep it under {MOST_JSON_LEVELS} levels", number)
        except ValueError as error:
            cause, line = str(error), number
            if isinstance(error, json.JSONDecodeError):
                column, line = (error.colno, error.lineno) if is_whole else (error.pos + 1, number)
                cause = f"{error.msg}: column {column}"
            if is_whole:
                raise file.error(
                    f"this is not valid JSON ({cause}); mend it, or copy the file again", line
                ) from None
            file.reject(f"this is not valid JSON ({cause}); write one whole object a line", line)
        else:
            yield number, value
