"""The names and values of a record's fields, as JSON, CSV and data frames spell them."""

import ast
import json
import re
import reprlib
from collections.abc import Mapping
from numbers import Real
from typing import Any

from entityrank.data.text_file import composed
from entityrank.errors import InputError

_WRITTEN_LIST = re.compile(r"""[\[(]\s*(["'{\d].*)?[\])]""", re.DOTALL)
_FLAGS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


class Fields:
    """The fields of one kind of record, each with the other names that it may go by."""

    def __init__(
        self, required: tuple[str, ...], may_be_empty: bool = False, **other_names: tuple[str, ...]
    ) -> None:
        self.required, self._may_be_empty = required, may_be_empty
        self._fields = {name: field for field, names in other_names.items() for name in (field, *names)}

    def field(self, key: object) -> str | None:
        return self._fields.get(str(key).strip().lower().replace(" ", "_"))

    def could_be_in(self, text: str) -> bool:
        """Tell quickly whether text holds a name for each required field."""
        return set(self.required) <= {field for name, field in self._fields.items() if name in text.lower()}

    def values(self, record: object) -> dict[str, Any]:
        """Return a record's filled values by field. A field's own name wins over its other names."""
        if not isinstance(record, Mapping):
            raise wrong_type("a record", f"an object with {' and '.join(self.required)}", record)
        values = {}
        for key, value in record.items():
            field = self._fields.get(key) or self.field(key)
            if field and (field not in values or str(key).lower() == field) and not is_missing(value):
                values[field] = value
        for field in self.required:
            if field not in values and not (self._may_be_empty and field in map(self.field, record)):
                keys = ", ".join(map(str, record)) or "none"
                raise InputError(f"'{field}' is missing or empty (the fields are: {keys:.200}); fill it in")
        return values


def is_missing(value: object) -> bool:
    if isinstance(value, str):
        return not value or value.isspace()
    if isinstance(value, float):
        return value != value
    return value is None or type(value).__name__ in ("NAType", "NaTType")


def wrong_type(what: str, expected: str, value: object) -> InputError:
    return InputError(f"{what} must be {expected}, not {reprlib.repr(value)}")


def as_text(value: Any, what: str) -> str:
    """Return text, or a number as text. Data frames turn whole numbers into floats, so 7.0 is "7"."""
    if isinstance(value, str) and (text := value.strip()):
        return text if text.isascii() else composed(text)
    if isinstance(value, Real) and not isinstance(value, bool) and not is_missing(value):
        return str(value).removesuffix(".0")
    raise wrong_type(what, "text that is not empty", value)


def as_flag(value: object, what: str) -> bool:
    if isinstance(value, bool):
        return value
    flag = _FLAGS.get(str(value).strip().lower().removesuffix(".0"))
    if flag is None:
        raise wrong_type(what, "true or false", value)
    return flag


def as_list(value: Any) -> list[Any]:
    """Return the filled items of a list, tuple or array. Anything else is one item."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    return [item for item in (value if isinstance(value, list | tuple) else [value]) if not is_missing(item)]


def cell_list(value: Any, separator: str) -> list[Any]:
    """As `as_list`, but text may hold a list: written out in brackets, or with separators."""
    if isinstance(value, str) and value.strip() != separator:
        written = written_value(value) if _WRITTEN_LIST.fullmatch(value.strip()) else None
        value = written if isinstance(written, list | tuple) else value.split(separator)
    return as_list(value)


def written_value(cell: str) -> Any:
    """Return the value that a cell holds as JSON or, as pandas writes it, as Python; or else None."""
    for parse in (json.loads, ast.literal_eval):
        try:
            return parse(cell.strip())
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            continue
    return None
