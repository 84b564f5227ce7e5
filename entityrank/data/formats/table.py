"""The rows of a CSV file or a workbook, whatever the delimiter and whatever stands above the header."""

import csv
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from itertools import chain, islice, repeat

from entityrank._runtime import limits
from entityrank._runtime.text_file import Line, TextFile
from entityrank.data.fields import Fields
from entityrank.documents.grid import is_amount
from entityrank.documents.spreadsheets import sheet_rows
from entityrank.documents.tables import COLUMN_NAME
from entityrank.errors import InputError

CSV_SUFFIXES = (".csv", ".tsv")
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
TEXT_FIELDS = ("text", "article", "story", "document", "body", "content", "passage", "context")

_DELIMITERS, _NO_DELIMITER = "\t;|,", "\x1f"  # a tie goes to the first, since cells often hold commas
_STATED_DELIMITER = re.compile(r'"?sep=(.)"?', re.IGNORECASE)  # a first line that Excel obeys
_DIGIT = re.compile(r"\d")
_OPENING_ROWS, _MOST_ROWS_TO_HEADER = 12, 50
_MOST_HEADER_CHARACTERS, _MOST_NAME_CHARACTERS = 20_000, 400
_QUOTING_REMEDY = 'put quotes around a cell that holds a delimiter or a line break, and write " in it as ""'

Rows = Iterator[tuple[int, list[str]]]


def recognises(file: TextFile, fields: Fields) -> bool:
    """Whether this is CSV: by its name, or by a first line that names the required fields."""
    # A lone word such as "Story" is a text's title more often than a header.
    return file.suffix in CSV_SUFFIXES or _header_delimiter(file.opening[:1], fields) in set(_DELIMITERS)


def records(file: TextFile, fields: Fields) -> Iterator[tuple[str, dict[str, str]]]:
    """The rows under the first header that names the required fields, each with its place."""
    if not file.opening:
        return
    for place, rows in tables_of(file, fields):
        opening = islice(rows, _MOST_ROWS_TO_HEADER)
        if header := next((row for row in opening if _names_fields(row[1], fields)), None):
            yield from _named_rows(file, fields, place, header, rows)
            return
    columns = " and ".join(f"'{field}'" for field in fields.required)
    remedy = (
        "name them with --columns passage=NAME,question=NAME"
        if "passage" in columns
        else "add that header, or rename one"
    )
    if file.suffix in WORKBOOK_SUFFIXES:
        file.reject(f"no sheet has a header that names {columns}; {remedy}")
    else:
        file.reject(f"no header names {columns} (the file starts {file.opening[0][:80]!r}); {remedy}", 1)


def labelled_cells(file: TextFile) -> Iterator[tuple[int, Iterable[tuple[str, str]]]]:
    """Each line of a CSV file with any columns, as names and values.

    Every cell is kept: those above the header, or beyond its last column, just have no name.
    """
    rows = (row for row in _csv_rows(file, delimiter_of(file), strict=False) if any(map(str.strip, row[1])))
    opening = list(islice(rows, _OPENING_ROWS))
    filled = [sum(map(bool, map(str.strip, cells))) for _, cells in opening]
    # A title fills fewer cells than the header. So may the header itself, by a data frame's unnamed index.
    header = next(
        (n for n, count in enumerate(filled) if count >= min(max(max(filled) - 1, 2), max(filled))), 0
    )
    names: list[str] = []
    for number, (line, cells) in enumerate(chain(opening, rows)):
        is_header = number == header and _is_header(cells, [each for _, each in opening[header + 1 :]])
        if is_header is not False:
            names = cells
            if is_header is None:
                yield line, zip(repeat(""), cells, strict=False)
        elif cells != names:  # joined exports repeat their header
            yield line, zip(chain(names, repeat("")), cells, strict=False)


def tables_of(file: TextFile, fields: Fields) -> Iterator[tuple[str, Rows]]:
    """Each table, with the words that go before a row's number to give its place."""
    if file.suffix not in WORKBOOK_SUFFIXES:
        delimiter = delimiter_of(file, fields)
        yield file.where("line"), _csv_rows(file, delimiter, strict=delimiter != "\t")
        return
    content = file.content(limits.MOST_DOCUMENT_BYTES)
    try:
        sheets = [(file.where(f"sheet {name}, row"), list(rows)) for name, rows in sheet_rows(content)]
    except InputError as error:
        raise file.error(str(error)) from None
    except Exception as error:  # damage surfaces as errors of many types, with no common base
        raise file.error(f"this workbook cannot be read ({error}); save it again, or as CSV") from error
    for place, rows in sheets:  # notes may stand beside a sheet's table, with no header
        width = max((len(cells) for _, cells in rows), default=0)
        yield place, ((number, cells + [""] * (width - len(cells))) for number, cells in rows)


def _named_rows(
    file: TextFile, fields: Fields, place: str, header: tuple[int, list[str]], rows: Rows
) -> Iterator[tuple[str, dict[str, str]]]:
    number, names = header
    if repeated := [name for name in names if fields.field(name) and names.count(name) > 1]:
        file.reject(f"the header has {repeated[0]!r} twice; remove or rename one", f"{place} {number}")
        return
    for number, cells in rows:
        if "".join(cells[len(names) :]).strip():
            message = f"this row has {len(cells)} cells for {len(names)} columns; {_QUOTING_REMEDY}"
            file.reject(message, f"{place} {number}")
        elif "".join(cells).strip() and cells != names:  # joined exports repeat their header
            yield f"{place} {number}", dict(zip(names, cells, strict=False))


def _names_fields(cells: list[str], fields: Fields) -> bool:
    return set(fields.required) <= {fields.field(cell) for cell in cells if len(cell) < _MOST_NAME_CHARACTERS}


def _is_header(cells: list[str], below: list[list[str]]) -> bool | None:
    """None if it is likely, but could be a row like the others."""
    names = [cell.strip() for cell in cells]
    columns = [
        (name, [row[n].strip() for row in below if "".join(row[n : n + 1]).strip()])
        for n, name in enumerate(names)
    ]
    columns = [(name, values) for name, values in columns if values]
    if any(COLUMN_NAME.fullmatch(name) or name.lower() in TEXT_FIELDS for name in names):
        return True
    if len(names) == 1 or any(
        name in values or all(map(is_amount, [name, *values])) for name, values in columns
    ):
        return False
    if any(all(map(_DIGIT.search, values)) and not _DIGIT.search(name) for name, values in columns):
        return True
    is_shorter = any(all(value.count(" ") > name.count(" ") for value in values) for name, values in columns)
    are_labels = (
        "".join(names).islower() or any(map(COLUMN_NAME.search, names)) or "".join(names[1:]).isdigit()
    )
    return None if is_shorter or are_labels else False


def _header_delimiter(lines: list[str], fields: Fields) -> str:
    """What parts the first line that names the fields. Rows of prose are full of commas of their own."""
    for line in (line for line in lines if len(line) <= _MOST_HEADER_CHARACTERS):
        splits = {each: _split(line, each) for each in _NO_DELIMITER + _DELIMITERS}
        if fitting := [each for each, cells in splits.items() if _names_fields(cells, fields)]:
            return max(fitting, key=lambda each: len(splits[each]))
    return ""


def delimiter_of(file: TextFile, fields: Fields | None = None) -> str:
    """That of the header, if its names are known; or else the one that gives most rows the same width."""
    if file.opening and (stated := _STATED_DELIMITER.fullmatch(file.opening[0])):
        return stated[1]
    if fields and (found := _header_delimiter(file.opening, fields)):
        return found
    if file.suffix == ".tsv" and any("\t" in line for line in file.opening):
        return "\t"

    def evenness(delimiter: str) -> float:
        widths = list(map(len, csv.reader(file.opening, delimiter=delimiter, skipinitialspace=True)))
        counts = Counter(width for width in widths if width > 1)
        return max(counts.values()) / len(widths) if counts.total() > len(widths) / 4 else 0

    return max(_NO_DELIMITER + _DELIMITERS, key=evenness)


def _csv_rows(file: TextFile, delimiter: str, strict: bool) -> Rows:
    """Unless `strict`, a quote that does not enclose a whole cell is text, and joins no lines."""
    csv.field_size_limit(max(csv.field_size_limit(), file.limit))
    lines, taken, again, width = file.lines(), list[Line](), deque[Line](), 0

    def fed() -> Iterator[str]:
        while line := again.popleft() if again else next(lines, None):
            taken.append(line)
            yield line[1]

    rows = csv.reader(fed(), delimiter=delimiter, skipinitialspace=True, strict=True)
    while True:
        taken.clear()
        try:
            if (cells := next(rows, None)) is None:
                return
            if (
                len(taken) > 1
                and delimiter == "\t"
                and all(0 < line.count("\t") == width - 1 for _, line in taken)
            ):
                raise csv.Error("stray quotes join whole rows")
        except csv.Error as error:
            if strict:
                file.reject(f"this row is not valid CSV ({error}); {_QUOTING_REMEDY}", taken[0][0])
                continue
            again.extendleft(reversed(taken[1:]))
            cells = _split(taken[0][1].rstrip("\n"), delimiter)
            rows = csv.reader(fed(), rows.dialect)
        if taken[0][0] > 1 or not _STATED_DELIMITER.fullmatch(taken[0][1].strip()):
            width = len(cells) or width
            yield taken[0][0], cells


def _split(line: str, delimiter: str) -> list[str]:
    """The cells of one line, in which stray quotes are text.

    >>> _split('"a, b",5" nail,"as seen,x', ",")
    ['a, b', '5" nail', '"as seen', 'x']
    """
    mark = re.escape(delimiter)
    cells = re.findall(rf'(?: *"((?:[^"]|"")*+)" *| *([^{mark}]*)){mark}', line + delimiter)
    return [quoted.replace('""', '"') or bare for quoted, bare in cells]
