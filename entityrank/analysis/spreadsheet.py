"""Rows of text and numbers as CSV, in which no cell can be taken for a formula."""

import csv
from collections.abc import Iterable, Mapping, Sequence
from io import StringIO
from pathlib import Path
from typing import Any

from entityrank.storage.output import replacing_file

_FORMULA_STARTS = tuple("=+-@＝＋－＠")


def csv_text(rows: Sequence[Mapping[str, Any]], header: Iterable[str] = ()) -> str:
    """The columns are those of `header`, then any other keys. Numbers stay numbers, and None is empty.

    >>> print(csv_text([{"answer": "=1+1", "change": -0.5}]))
    "answer","change"
    "'=1+1",-0.5
    <BLANKLINE>
    """
    columns = list(dict.fromkeys([*header, *(key for row in rows for key in row)]))
    text = StringIO()
    # Quoted text stays one cell even where a spreadsheet splits at semicolons.
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    writer.writerows(map(_inert, cells) for cells in [columns, *(map(row.get, columns) for row in rows)])
    return text.getvalue()


def write_csv(path: str | Path, rows: Sequence[Mapping[str, Any]], header: Iterable[str] = ()) -> None:
    """Write `csv_text` whole or not at all, with the byte order mark by which Excel knows UTF-8."""
    with replacing_file(path) as partial:
        partial.write_bytes(csv_text(rows, header).encode("utf-8-sig", "replace"))


def _inert(cell: Any) -> Any:
    looks_active = isinstance(cell, str) and (cell.startswith(_FORMULA_STARTS) or cell[:1].isspace())
    return f"'{cell}" if looks_active else cell
