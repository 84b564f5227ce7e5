"""The rows of a CSV file, whatever its delimiter and whatever stands above its header."""

import csv
from collections.abc import Iterator

from entityrank._runtime.text_file import Line, TextFile
from entityrank.data.fields import Fields

_MOST_HEADER_CHARACTERS = 20_000
_QUOTING_REMEDY = 'put quotes around a cell that holds a delimiter or a line break, and write " in it as ""'


def recognises(file: TextFile, fields: Fields) -> bool:
    if file.suffix in (".csv", ".tsv"):
        return True
    # A lone word such as "Story" is a text's title more often than a header.
    return any(len(_header(line, fields)[0]) > 1 for line in file.opening[:1])


def records(file: TextFile, fields: Fields) -> Iterator[tuple[int, dict[str, str]]]:
    if not file.opening:
        return
    lines = file.lines()
    header_line, names, delimiter = _find_header(lines, fields)
    if not names:
        columns = " and ".join(f"'{field}'" for field in fields.required)
        remedy = (
            "name them with --columns passage=NAME,question=NAME"
            if "passage" in columns
            else "add that header, or rename one"
        )
        file.reject(f"no header names {columns} (the file starts {file.opening[0][:80]!r}); {remedy}", 1)
        return
    if repeated := [name for name in names if fields.field(name) and names.count(name) > 1]:
        file.reject(f"the header has {repeated[0]!r} twice; remove or rename one", header_line)
        return
    csv.field_size_limit(max(csv.field_size_limit(), file.limit))
    rows = csv.reader((line for _, line in lines), delimiter=delimiter, skipinitialspace=True, strict=True)
    while True:
        number = header_line + rows.line_num + 1
        try:
            cells = next(rows)
        except StopIteration:
            return
        except csv.Error as error:
            file.reject(f"this row is not valid CSV ({error}); {_QUOTING_REMEDY}", number)
            continue
        if "".join(cells[len(names) :]).strip():
            file.reject(
                f"this row has {len(cells)} cells for {len(names)} columns; {_QUOTING_REMEDY}", number
            )
        elif "".join(cells).strip() and cells != names:  # joined exports repeat their header
            yield number, dict(zip(names, cells, strict=False))


def _find_header(lines: Iterator[Line], fields: Fields) -> tuple[int, list[str], str]:
    for number, line in lines:
        names, delimiter = _header(line, fields)
        if names:
            return number, names, delimiter
        if number == 50:
            break
    return 0, [], ""


def _header(line: str, fields: Fields) -> tuple[list[str], str]:
    """Return a line's cells and delimiter. There are no cells unless they name the required fields."""
    if len(line) > _MOST_HEADER_CHARACTERS:
        return [], ""
    # The header alone shows the delimiter: the rows are prose, full of commas and quotes of their own.
    splits = ((next(csv.reader([line], delimiter=each, skipinitialspace=True), []), each) for each in ",;\t|")
    fitting = [split for split in splits if set(fields.required) <= set(map(fields.field, split[0]))]
    return max(fitting, key=lambda split: len(split[0]), default=([], ""))
