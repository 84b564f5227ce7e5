"""The values in a JSON Lines file, or in a file that is one JSON object."""

import json
import re
from collections.abc import Iterator
from typing import Any

from entityrank.data.text_file import TextFile

MAX_OBJECT_CHARACTERS = 500_000_000  # SQuAD's training file is one line of 30 million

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
            record = json.loads(line)
        except RecursionError:
            file.reject("the JSON is nested too deeply; keep it under 100 levels", number)
        except ValueError as error:
            cause = (
                f"{error.msg}: column {error.pos + 1}" if isinstance(error, json.JSONDecodeError) else error
            )
            file.reject(f"this is not valid JSON ({cause}); write one whole object a line", number)
        else:
            yield number, record


def data_list(file: TextFile) -> list[Any]:
    """The list under `data`, in a file that is one JSON object."""
    file.limit = MAX_OBJECT_CHARACTERS
    text = file.text()
    try:
        whole = json.loads(text)
    except RecursionError:
        raise file.error("the JSON is nested too deeply; keep it under 100 levels") from None
    except ValueError as error:
        raise file.error(f"this is not one whole JSON object ({error}); copy the file again") from None
    if not isinstance(whole, dict) or not isinstance(whole.get("data"), list):
        raise file.error("this must be one JSON object, with a list under 'data'")
    return whole["data"]
