"""The names and values of a record's fields, as JSON, CSV, data frames and the user spell them."""

import ast
import json
import re
import reprlib
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from numbers import Real
from typing import Any

from entityrank._runtime.text_file import composed
from entityrank.errors import InputError

_WRITTEN = re.compile(r"""\[\s*(["'{\[\d].*|np\..*)?\]|\(\s*(["'{].*)?\)|\{\s*["'].*\}""", re.DOTALL)
_ITEM = re.compile(r"""('(?:[^'\\]|\\.)*+'?|"(?:[^"\\]|\\.)*+"?|[\d}])(\s+(?=['"{\d]))?""")
_FLAGS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


class Fields:
    """The fields of one kind of record, each with the other names that it may go by. Earlier names win."""

    def __init__(
        self, required: tuple[str, ...], may_be_empty: bool = False, **other_names: tuple[str, ...]
    ) -> None:
        self.required, self.names, self._may_be_empty = required, tuple(other_names), may_be_empty
        self._fields = {
            plain_name(name): field
            for field, names in other_names.items()
            for name in reversed((field, *names))
        }

    def field(self, key: object) -> str | None:
        return self._fields.get(plain_name(key))

    def values(self, record: object) -> dict[str, Any]:
        """Return a record's filled values by field."""
        if not isinstance(record, Mapping):
            raise wrong_type("a record", f"an object with {' and '.join(self.required)}", record)
        filled = {plain_name(key): value for key, value in record.items() if not is_missing(value)}
        values = {field: filled[name] for name, field in self._fields.items() if name in filled}
        for field in self.required:
            if field not in values and not (self._may_be_empty and field in map(self.field, record)):
                keys = ", ".join(map(str, record)) or "none"
                raise InputError(f"'{field}' is missing or empty (the fields are: {keys:.200}); fill it in")
        return values


@lru_cache(maxsize=1024)
def plain_name(key: object) -> str:
    return str(key).strip().lower().replace(" ", "_")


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
    flag = _FLAGS.get(str(value).strip().lower().removesuffix(".0"))
    if flag is None:
        raise wrong_type(what, "true or false", value)
    return flag


def as_plain(value: Any) -> Any:
    """Return a value with lists in place of its arrays, as JSON would have it."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {key: as_plain(each) for key, each in value.items()}
    return list(map(as_plain, value)) if isinstance(value, list | tuple) else value


def as_list(value: Any) -> list[Any]:
    """Return the filled items of a list. Anything else is one item."""
    return [item for item in (value if isinstance(value, list | tuple) else [value]) if not is_missing(item)]


def as_objects(value: Any, what: str) -> list[Mapping[str, Any]]:
    """Return a list of objects, which Hugging Face's `datasets` stores as one object of lists."""
    value = written_value(value)
    if isinstance(value, Mapping) and all(isinstance(each, list) for each in value.values()):
        return [dict(zip(value, row, strict=True)) for row in zip(*value.values(), strict=False)]
    if not isinstance(value, list) or not all(isinstance(each, Mapping) for each in value):
        raise wrong_type(what, "a list of objects", value)
    return value


def cell_list(value: Any, separator: str) -> list[Any]:
    """Return a list's items, empty ones too. Text may hold a list: in brackets, or with separators."""
    if not isinstance(written := written_value(value), dict) or "text" in written:
        value = written
    if isinstance(value, str) and value.strip() != separator:
        return value.split(separator)
    return value if isinstance(value, list) else [value]


def written_value(cell: Any) -> Any:
    """Return the list or object that a cell spells as JSON or, as pandas writes it, as Python; or else the cell.

    >>> written_value("{'text': array(['Ada', 'Bo'], dtype=object)}"), written_value("['Ada' 'Bo']")
    ({'text': ['Ada', 'Bo']}, ['Ada', 'Bo'])
    """
    if isinstance(cell, str) and _WRITTEN.fullmatch(cell.strip()):
        for parse in (json.loads, _python_value):
            try:
                value = as_plain(parse(cell.strip()))
            except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                continue
            return value if isinstance(value, list | dict) else cell
    return cell


def _python_value(text: str) -> Any:
    # NumPy prints an array without commas, and Python would run its strings together.
    text = _ITEM.sub(lambda item: item[1] + ("," if item[2] else ""), text)
    return ast.literal_eval(_WithoutCalls().visit(ast.parse(text, mode="eval")))


class _WithoutCalls(ast.NodeTransformer):
    """Turns `array([1], dtype=int32)` into `[1]`, and `np.int64(1)` into `1`. Nothing is run."""

    def visit_Call(self, node: ast.Call) -> ast.AST:
        return self.visit(node.args[0]) if node.args else node


Columns = Mapping[str, str | Sequence[str]] | str | None

QUESTION_FIELDS = Fields(
    required=("passage", "question"),
    passage=("context",),
    question=("query",),
    id=(),
    group=(),
    answers=("answer",),
    unanswerable=("is_impossible",),
    candidates=("options", "choices"),
    option_text=(),
    option_letter=(),
    option_from_0=(),
    option_from_1=(),
    tokenized=("tokenised",),
    language=(),
    entity_names=(),
)
OWN_INPUTS = ("anchor", "data")
_EXAMPLE = "passage=body,question=ask,answers=gold"


class Renaming:
    """`columns`, checked. `sources` has the columns, one or several, that each field is taken from."""

    def __init__(self, columns: Columns = None) -> None:
        if isinstance(columns, str):
            pairs = (pair.partition("=") for pair in re.split(r",(?=[^,]*=)", columns.strip(" ,")) if pair)
            columns = {field: names.split("+") for field, _, names in pairs}
        if not isinstance(columns, Mapping | None):
            raise wrong_type("columns", 'a dict, as in {"passage": "body"}', columns)
        self.sources: dict[str, list[str]] = {}
        for key, names in (columns or {}).items():
            field = plain_name(key) if plain_name(key) in OWN_INPUTS else QUESTION_FIELDS.field(key)
            several = isinstance(names, Iterable) and not isinstance(names, str)
            sources = list(map(plain_name, names if several else as_list(names)))
            if not field or not sources or not all(sources):
                raise InputError(
                    f"{key!r} in --columns must be a field, followed by your name for it, as in {_EXAMPLE}; "
                    f"the fields are {', '.join((*QUESTION_FIELDS.names, *OWN_INPUTS))}"
                )
            self.sources[field] = sources

    def lacking(self, record: Mapping[str, Any]) -> list[str]:
        return [name for names in self.sources.values() for name in names if _find(record, name) is ...]

    def apply(self, record: Mapping[str, Any]) -> Mapping[str, Any]:
        """Return the record under the usual names. A field that is renamed never comes from another column."""
        fields, used = {}, set()
        for field, names in self.sources.items():
            if found := {name: value for name in names if (value := _find(record, name)) is not ...}:
                fields[field] = (
                    _joined(field, found, record) if len(names) > 1 else _alone(field, found, record)
                )
                used.update(names)
        return fields | {
            key: value
            for key, value in record.items()
            if plain_name(key) not in used
            and (QUESTION_FIELDS.field(key) or plain_name(key)) not in self.sources
        }


def _joined(field: str, found: dict[str, Any], record: Mapping[str, Any]) -> Any:
    """Several columns make a list; or as `data`, an object whose keys are spelt as the record has them."""
    spelt = {plain_name(key): str(key).strip() for key in record}
    return (
        {spelt.get(name, name): each for name, each in found.items()}
        if field == "data"
        else [*found.values()]
    )


def _alone(field: str, found: dict[str, Any], record: Mapping[str, Any]) -> Any:
    (value,) = found.values()
    is_one_entry = field == "data" and not isinstance(written_value(value), Mapping)
    return _joined(field, found, record) if is_one_entry else value


def _find(value: Any, path: str) -> Any:
    """The value under a name, or under a path such as `answer.aliases`; or else `...`."""
    if isinstance(value := written_value(value), list):
        return [found for each in value if (found := _find(each, path)) is not ...]
    if not isinstance(value, Mapping):
        return ...
    named = {plain_name(key): each for key, each in value.items()}
    first, _, rest = path.partition(".")
    return named[path] if path in named else _find(named[first], rest) if first in named else ...
