"""The values in a JSON Lines file, or in a file that is one JSON object."""

import json
import re
from collections.abc import Iterator
from typing import Any

from entityrank.data.limits import MOST_JSON_LEVELS, MOST_OBJECT_CHARACTERS
from entityrank.data.text_file import TextFile
from entityrank.errors import InputError

_OBJECT_START = re.compile(r'\{\s*"')
_WHOLE_FILE_VALUE = re.compile(r"\{|\[(\s*\{.*)?")


def recognises(file: TextFile) -> bool:
    by_name = file.suffix in (".jsonl", ".ndjson") or (file.named and file.suffix == ".json")
    return by_name or any(map(_OBJECT_START.match, file.opening[:1]))


def records(file: TextFile) -> Iterator[tuple[int, Any]]:
    if any(map(_WHOLE_FILE_VALUE.fullmatch, file.opening[:1])):
        file.reject("this is one JSON value, not JSON Lines; write one object a line, as `jq -c '.[]'` does")
        return
    for number, line in file.lines():
        if not line or line.isspace():
            continue
        try:
            record = _decoded(line)
        except InputError as error:
            file.reject(str(error), number)
        except ValueError as error:
            cause = (
                f"{error.msg}: column {error.pos + 1}" if isinstance(error, json.JSONDecodeError) else error
            )
            file.reject(f"this is not valid JSON ({cause}); write one whole object a line", number)
        else:
            yield number, record


def data_list(file: TextFile) -> list[Any]:
    """The list under `data`, in a file that is one JSON object."""
    file.limit = MOST_OBJECT_CHARACTERS
    text = file.text()
    try:
        whole = _decoded(text)
    except InputError as error:
        raise file.error(str(error)) from None
    except ValueError as error:
        raise file.error(f"this is not one whole JSON object ({error}); copy the file again") from None
    if not isinstance(whole, dict) or not isinstance(whole.get("data"), list):
        raise file.error("this must be one JSON object, with a list under 'data'")
    return whole["data"]


def _decoded(text: str) -> Any:
    try:
        return json.loads(text)
    except RecursionError:
        raise InputError(f"the JSON is nested too deeply; keep it under {MOST_JSON_LEVELS} levels") from None
