"""The fields of a question, and the user's own names for them."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from entityrank.data.fields import Fields, plain_name, written_value, wrong_type
from entityrank.errors import InputError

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
    option_letter=(),
    option_from_0=(),
    option_from_1=(),
    tokenized=("tokenised",),
    language=(),
    entity_names=(),
)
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
            field = QUESTION_FIELDS.field(key)
            sources = list(map(plain_name, names if isinstance(names, list | tuple) else [names]))
            if not field or not sources or not all(sources):
                raise InputError(
                    f"{key!r} in --columns must be a field, followed by your name for it, as in {_EXAMPLE}; "
                    f"the fields are {', '.join(QUESTION_FIELDS.names)}"
                )
            self.sources[field] = sources

    def lacking(self, record: Mapping[str, Any]) -> list[str]:
        return [name for names in self.sources.values() for name in names if _find(record, name) is ...]

    def apply(self, record: Mapping[str, Any]) -> Mapping[str, Any]:
        """Return the record under the usual names. A field whose column is absent is left as it is."""
        fields, used = {}, set()
        for field, names in self.sources.items():
            if found := [value for name in names if (value := _find(record, name)) is not ...]:
                fields[field] = found if len(names) > 1 else found[0]
                used.update(names)
        return fields | {
            key: value
            for key, value in record.items()
            if plain_name(key) not in used and QUESTION_FIELDS.field(key) not in fields
        }


def _find(value: Any, path: str) -> Any:
    """The value under a name, or under a path such as `answer.aliases`; or else `...`."""
    if isinstance(value := written_value(value), list):
        return [found for each in value if (found := _find(each, path)) is not ...]
    if not isinstance(value, Mapping):
        return ...
    named = {plain_name(key): each for key, each in value.items()}
    first, _, rest = path.partition(".")
    return named[path] if path in named else _find(named[first], rest) if first in named else ...
