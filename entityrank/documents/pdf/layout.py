"""Sort the runs of a PDF's page into columns of lines, forms and tables.

The order of drawing is nearly always that of reading, so it is kept. Only prose that was drawn row by row across
its columns is put in order by position.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from entityrank.documents.blocks import Block
from entityrank.documents.grid import Cell, Row, is_amount
from entityrank.documents.labels import Form, Spot, form_of, is_label
from entityrank.documents.pdf.runs import Line, Run, lines_of
from entityrank.documents.wrapping import ITEM, stops_mid_sentence

Span = tuple[float, float]

_TALLEST_CELL = 8  # in heights of the text; a longer jump up the page starts a new column
_MOST_HEADER_LINES = 10
_FIELD = re.compile(r"[^:]{1,30}: ")
CAPTION = re.compile(r"(table|figure|fig\.|exhibit|chart) \w?[-\d.]+(?:[.:]|$)", re.IGNORECASE)
_FIGURE = re.compile(r"(?=.*\d)[\w$€£¥₹#(+-][\w$€£¥₹#()%+/.,: -]*")  # an amount, a date or a reference
_LONGEST_PAUSE = 3  # lines of one run in a row, within a table


class TextColumn(NamedTuple):
    lines: list[Run]
    page: int


@dataclass
class PageTable:
    """`spans` are the columns' left and right edges on `page`, which is the last that it reaches."""

    rows: list[Row]
    spans: list[Span]
    page: int


Part = TextColumn | PageTable | Form


def parts(runs: Sequence[Run], page: int) -> Iterator[Part]:
    drawn = {run: number for number, run in enumerate(runs)}
    for region in _regions(runs):
        lines, text, start = lines_of(region), list[Run](), 0
        while start < len(lines):
            end = _end_of_band(lines, start)
            form = _form_below(lines, start, page) if len(lines[start]) == 1 else None
            found, count = (
                ([form], len(form.lines)) if form else _band_parts(lines[start:end], text, drawn, page)
            )
            if found:
                yield from [TextColumn(text, page)] * bool(text)
                yield from found
                text = []
            else:
                text += [reduce(Run.joined, line) for line in lines[start : start + count]]
            start += count
        yield from [TextColumn(text, page)] * bool(text)


def _band_parts(
    band: list[Line], text: list[Run], drawn: dict[Run, int], page: int
) -> tuple[list[Part], int]:
    """With the number of lines that they take; none if those are more text. A table's headers may end that."""
    spans = _column_spans(band)
    if len(spans) < 2 or (_are_mere_spaces(band) and not any(run.is_entry for line in band for run in line)):
        return [], len(band)
    columns = [list[Run]() for _ in spans]
    for run in (run for line in band for run in line):
        columns[_column_of(run, spans)].append(run)
    is_prose = min(map(len, columns)) > 1 and all(map(_is_prose, columns))
    form = None if is_prose else _form(band, page)
    if form and not form.is_one_row():
        return [form], len(form.lines)
    if not form and _stand_apart(columns, drawn):
        return [
            TextColumn([reduce(Run.joined, line) for line in lines_of(each)], page) for each in columns
        ], len(band)
    count = len(band)
    while text and not form and _heads(text, band, spans):
        band = [[text.pop()], *band]
    rows = _rows(band, spans, page)
    for cell in rows[0].values() if form else ():
        cell.is_header = True
    return [PageTable(rows, spans, page)], count


def _form_below(lines: Sequence[Line], start: int, page: int) -> Form | None:
    """The form that opens with a label alone on its line: a band, or only a figure or an entry."""
    label, below = lines[start][0], lines[start + 1 : start + 3]
    if not below or not (below[0][0].is_entry or is_label(Cell(label.text))):
        return None
    if len(below[0]) > 1:
        form = _form(lines[start : _end_of_band(lines, start + 1)], page)
        return form if form and form.is_paired(form.lines[0][0]) else None
    value, following = below[0][0], below[-1][0]
    is_figure = len(value.text) < 30 and _FIGURE.fullmatch(value.text) and not ITEM.match(value.text)
    goes_on = following is not value and stops_mid_sentence(value.text, following.text)
    if not (value.is_entry or (is_figure and label.text[0].isupper() and not goes_on)):
        return None
    form = Form([[_spot(label, page)], [_spot(value, page)]])
    return form if form.is_one_row() else None


def _form(band: Sequence[Line], page: int) -> Form | None:
    return form_of([[_spot(run, page) for run in line] for line in band])


def _spot(run: Run, page: int) -> Spot:
    return Spot(run_cell(run, page), run.left, run.right, run.base, 2.6 * run.size, run.is_entry)


def run_cell(run: Run, page: int) -> Cell:
    return Cell(run.text, is_bold=run.is_bold, at=Block("", page=page, boxes=(run.box(page),)))


def _stand_apart(columns: Sequence[list[Run]], drawn: dict[Run, int]) -> bool:
    """Whether they are no table, but prose, fields, or short blocks such as addresses drawn one after another."""
    if not all(columns) or any(median(is_amount(run.text) for run in column) for column in columns):
        return False
    if min(map(len, columns)) > 1 and all(map(_is_prose, columns)):
        return True
    in_turn = all(
        max(map(drawn.__getitem__, left)) < min(map(drawn.__getitem__, right))
        for left, right in pairwise(columns)
    )
    are_fields = any(all(_FIELD.match(run.text) for run in column) for column in columns[1:])
    are_blocks = in_turn and all(1 < len(column) <= _TALLEST_CELL for column in columns)
    return (are_fields or are_blocks) and not median(run.text.endswith(":") for run in columns[0])


def _heads(text: list[Run], band: Sequence[Line], spans: Sequence[Span]) -> bool:
    """Whether the last line of the text is a header, alone over some of the table's columns."""
    is_close = 0 < band[0][0].base - text[-1].base < 2 * text[-1].size
    return is_close and text[-1].left > spans[0][1] and not _is_prose(text[-2:])


def _regions(runs: Sequence[Run]) -> Iterator[list[Run]]:
    """Runs that were drawn from the top down, but for the cells of a table, which may come in any order."""
    rises = {n: (before.base - run.base) / run.size for n, (before, run) in enumerate(pairwise(runs), 1)}
    region, prose_at = list[Run](), set[int]()
    for start, end in pairwise([0, *(n for n, rise in rises.items() if rise > 3), len(runs)]):
        piece = runs[start:end]
        is_prose = bool(piece) and median(map(_is_long, piece[:6])) > 0
        is_beside_prose = any(round(run.base - run.size / 2) in prose_at for run in piece)
        is_far = rises.get(start, 0) > _TALLEST_CELL
        # After a tall cell and the one beside it, drawing comes straight back for the next row.
        comes_back = start and any(run.left < runs[start - 1].left - run.size for run in piece[1:4])
        if is_far + is_prose + is_beside_prose > 1 and not (
            comes_back and piece[0].left > runs[start - 1].left
        ):
            yield region
            region, prose_at = [], set()
        region += piece
        for number, run in enumerate(piece):
            if _is_long(run) and _is_prose(piece[max(number - 2, 0) : number + 1]):
                prose_at.update(range(round(run.base - run.size), round(run.base + 1))[:100])
    yield region


def _is_long(run: Run) -> bool:
    return run.text.count(" ") >= 3 or run.right - run.left > 12 * run.size


def _end_of_band(lines: Sequence[Line], start: int) -> int:
    """A band is a line of one run, or the lines that go with a line of several."""
    end, last, least_gap, is_after_space = start + 1, lines[start], 1.6, False
    for number in range(start + 1, len(lines) if len(last) > 1 else 0):
        line, run = lines[number], lines[number][0]
        gap = (run.base - lines[number - 1][0].base) / run.size
        is_after_space |= gap > max(1.5 * least_gap, 1.7)
        crosses = len(line) == 1 and run.left < last[0].right and run.right > last[1].left
        is_text = crosses and (run.text.count(" ") > 6 or gap > 2) and run.left < last[0].left + 3 * run.size
        if gap > 4 or number - end > _LONGEST_PAUSE or is_text:
            break
        if len(line) > 1:
            are_unlike = gap > 1.7 and bool(_FIELD.match(line[-1].text)) != bool(_FIELD.match(last[-1].text))
            heads_another = all(run.is_bold for run in line) and not _has_amount(line)
            heads_another = heads_another and any(map(_has_amount, lines[start:end]))
            if are_unlike or (is_after_space and (heads_another or not _are_aligned(last, line))):
                break
            end, last, is_after_space = number + 1, line, False
        elif end == number and gap < 1.6 and not crosses:  # the rest of a cell or column
            end += 1
        least_gap = min(least_gap, gap)
    return end


def _has_amount(line: Line) -> bool:
    return any(is_amount(run.text) for run in line)


def _are_aligned(above: Line, line: Line) -> bool:
    """Whether most runs, labels aside, share an edge or a middle with one above, or those are headers."""

    def offset(one: Run, other: Run) -> float:
        left, right = one.left - other.left, one.right - other.right
        return min(abs(left), abs(right), abs(left + right) / 2)

    shared = sum(any(offset(run, other) < run.size for other in above[1:50]) for run in line[1:])
    could_head = above[0].left > line[0].right or len(above) == len(line) > 2
    are_headers = could_head and not _has_amount(above)
    return are_headers or (3 * shared >= 2 * (min(len(above), len(line)) - 1) and 2 * shared >= len(line) - 1)


def _column_spans(band: Sequence[Line]) -> list[Span]:
    """The lines with most runs set the columns. Another run adds one only if it overlaps none."""
    spans: list[Span] = []
    for line in sorted(band, key=lambda line: (not _has_amount(line), -len(line))):
        for run in line:
            met = [n for n, (left, right) in enumerate(spans) if left < run.right and run.left < right]
            if len(met) == 1 and len(line) > 1:
                spans[met[0]] = min(spans[met[0]][0], run.left), max(spans[met[0]][1], run.right)
            elif (
                not met
                and len(line) > 1
                and (len(spans) < len(line) or is_amount(run.text) or run.right < min(spans)[0])
            ):
                spans.append((run.left, run.right))
    return sorted(spans)


def _column_of(run: Run, spans: Sequence[Span]) -> int:
    """The first that it overlaps, or else the nearest."""
    for column, (left, right) in enumerate(spans):
        if run.left <= right:
            is_nearer = not column or left - run.right < run.left - spans[column - 1][1]
            return column if is_nearer else column - 1
    return len(spans) - 1


def _is_prose(runs: Sequence[Run]) -> bool:
    goes_on = sum(stops_mid_sentence(run.text, below.text) for run, below in pairwise(runs))
    return bool(runs) and median(map(_is_long, runs)) > 0 and goes_on >= max(len(runs) // 4, len(runs) > 2)


def _are_mere_spaces(band: Sequence[Line]) -> bool:
    """Whether its gaps are only spaces, stretched to fill the lines."""
    gaps = [(run.left - before.right) / run.size for line in band for before, run in pairwise(line)]
    return (
        max(gaps) < 2
        if len(band) == 1
        else max(gaps) < 1.2 and not any(is_amount(line[-1].text) for line in band)
    )


def _rows(band: Sequence[Line], spans: Sequence[Span], page: int) -> list[Row]:
    rows: list[Row] = []
    top = next(
        (n for n, line in enumerate(band[:_MOST_HEADER_LINES]) if _has_amount(line[1:])),
        0,
    )
    steps = [below[0].base - line[0].base for line, below in pairwise(band)]
    between_rows = median(
        [step for step, line in zip(steps, band[1:], strict=True) if len(line) == len(spans)] or [0]
    )
    for number, line in enumerate(band):
        row = _row(line, spans, page, is_header=number < top)
        has_label = number == top and rows and rows[-1].keys() == {0}
        is_tight = number and steps[number - 1] < min(0.8 * between_rows, 1.4 * line[0].size)
        is_wrapped = is_tight and row.keys() == {0} < rows[-1].keys() and (number <= top or not top)
        is_wrapped = is_wrapped and not any(is_amount(cell.text) for cell in rows[-1].values())
        if is_wrapped or ((number > top or has_label) and _is_rest_of(rows[-1], row, band[number - 1], line)):
            for column, cell in row.items():
                above = rows[-1].setdefault(column, cell)
                if above is not cell:  # in place, since a header stands in several columns
                    whole = Cell.stacked([above, cell])
                    above.text, above.at = whole.text, whole.at
        else:
            rows.append(row)
    return rows


def _row(line: Line, spans: Sequence[Span], page: int, is_header: bool) -> Row:
    held: dict[int, Run] = {}
    for run in line:
        column = _column_of(run, spans)
        held[column] = (
            held[column].joined(run)._replace(is_bold=held[column].is_bold) if column in held else run
        )
    row = {column: run_cell(run, page) for column, run in held.items()}
    for run in line if is_header else ():  # a header goes with each column that it stands over
        for column, (left, right) in enumerate(spans):
            if column and run.left < right and left < run.right:
                row.setdefault(column, row[_column_of(run, spans)])
    return row


def _is_rest_of(above: Row, row: Row, line_above: Line, line: Line) -> bool:
    """Whether a line holds only the rest of the cells above, which were too wide for one."""
    step = (line[0].base - line_above[0].base) / line[0].size
    if step > 1.6 or any(is_amount(row[column].text) for column in row.keys() & above.keys() - {0}):
        return False
    if 0 not in row or step < 0.9:
        return True
    is_hanging = len(row) == 1 < len(above) and 1 < line[0].left - line_above[0].left < 2 * line[0].size
    goes_on = is_hanging or (0 in above and stops_mid_sentence(above[0].text, row[0].text))
    return goes_on and not ITEM.match(row[0].text) and (len(row) < len(above) or len(above) == 1)
