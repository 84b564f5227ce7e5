"""What a user's own task adds to a record: an `anchor` in the passage, and `data`."""

import re
from collections.abc import Collection, Mapping
from numbers import Real
from typing import Any

from entityrank.data.fields import OWN_INPUTS, cell_list, is_missing, plain_name, written_value, wrong_type

_NUMBER = re.compile(r"[-+]?(?!0\d)(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?", re.IGNORECASE)  # 007 is a code
_FLAGS = {"true": True, "false": False}


def take_own_inputs(extra: dict[str, Any], named: Collection[str]) -> dict[str, Any]:
    """Move them out of a record's other fields. `named` are those that the user's `columns` ask for.

    Both are everyday words, so a column that only has the name, such as a news anchor's, stays where it is.
    """
    taken = {}
    for key in [key for key in extra if plain_name(key) in OWN_INPUTS]:
        field, value = plain_name(key), written_value(extra[key])
        if field == "anchor":
            value = [cell_value(each) for each in cell_list(value, "|")]
            fits = len(value) == 2 and all(isinstance(each, Real) for each in value)
        else:
            fits = isinstance(value, Mapping)
        if fits or field in named:
            del extra[key]
            taken[field] = value
    return taken


def cell_value(cell: Any) -> Any:
    """The number or flag that a cell spells, None for an empty one, or else the cell.

    >>> [cell_value(each) for each in ("12", "-0.5", "TRUE", " ", "007", "1,5")]
    [12, -0.5, True, None, '007', '1,5']
    """
    if is_missing(cell):
        return None
    if not isinstance(cell, str):
        return cell
    if _NUMBER.fullmatch(text := cell.strip()):
        return int(text) if text.lstrip("+-").isdecimal() else float(text)
    return _FLAGS.get(text.lower(), cell)


def as_data(value: Any, what: str) -> dict[str, Any]:
    if not isinstance(data := written_value(value), Mapping):
        raise wrong_type(what, 'an object, as in {"price": 12.5}', value)
    return {str(key): cell_value(each) for key, each in data.items()}
