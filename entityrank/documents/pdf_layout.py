"""Sort the runs of a PDF's page into columns of lines, and tables.

The order of drawing is nearly always that of reading, so it is kept. Only prose that was drawn row by row across
its columns is put in order by position.
"""

import re
from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import pairwise
from statistics import median

from entityrank.documents.grid import Cell, Row, is_amount
from entityrank.documents.pdf_runs import Run
from entityrank.documents.wrapping import ITEM, stops_mid_sentence

Line = list[Run]  # from left to right
Span = tuple[float, float]

_TALLEST_CELL = 8  # in heights of the text; a longer jump up the page starts a new column
_MOST_HEADER_LINES = 10
_FIELD = re.compile(r"[^:]{1,30}: ")
_LONGEST_PAUSE = 3  # lines of one run in a row, within a table


def lines_of(runs: Sequence[Run]) -> list[Line]:
    lines: list[Line] = []
    for run in sorted(runs, key=lambda run: run.base):
        if lines and run.is_level_with(lines[-1][0]):
            lines[-1].append(run)
        else:
            lines.append([run])
    return [sorted(line, key=lambda run: run.left) for line in lines]


def parts(runs: Sequence[Run]) -> Iterator[list[Run] | list[Row]]:
    """Each is the lines of some text, or the rows of a table."""
    drawn = {run: number for number, run in enumerate(runs)}
    for region in _regions(runs):
        lines, text, start = lines_of(region), list[Run](), 0
        while start < len(lines):
            band = lines[start : _end_of_band(lines, start)]
            start += len(band)
            spans = _column_spans(band)
            if len(spans) < 2 or _are_mere_spaces(band):
                text += [reduce(Run.joined, line) for line in band]
                continue
            columns = [list[Run]() for _ in spans]
            for run in (run for line in band for run in line):
                columns[_column_of(run, spans)].append(run)
            if _stand_apart(columns, drawn):
                texts = ([reduce(Run.joined, line) for line in lines_of(column)] for column in columns)
                yield from filter(None, [text, *texts])
            else:
                while text and _heads(text, band, spans):
                    band = [[text.pop()], *band]
                yield from filter(None, [text, _rows(band, spans)])
            text = []
        yield from filter(None, [text])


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
            if are_unlike or (is_after_space and not _are_aligned(last, line)):
                break
            end, last, is_after_space = number + 1, line, False
        elif end == number and gap < 1.6 and not crosses:  # the rest of a cell or column
            end += 1
        least_gap = min(least_gap, gap)
    return end


def _are_aligned(above: Line, line: Line) -> bool:
    """Whether most runs, labels aside, share an edge or a middle with one above, or those are headers."""

    def offset(one: Run, other: Run) -> float:
        left, right = one.left - other.left, one.right - other.right
        return min(abs(left), abs(right), abs(left + right) / 2)

    shared = sum(any(offset(run, other) < run.size for other in above[1:50]) for run in line[1:])
    could_head = above[0].left > line[0].right or len(above) == len(line) > 2
    are_headers = could_head and not any(is_amount(run.text) for run in above)
    return are_headers or (3 * shared >= 2 * (min(len(above), len(line)) - 1) and 2 * shared >= len(line) - 1)


def _column_spans(band: Sequence[Line]) -> list[Span]:
    """The lines with most runs set the columns. Another run adds one only if it overlaps none."""
    spans: list[Span] = []
    for line in sorted(band, key=lambda line: (not any(is_amount(run.text) for run in line), -len(line))):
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
    return min(range(len(spans)), key=lambda n: max(0, spans[n][0] - run.right, run.left - spans[n][1]))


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


def _rows(band: Sequence[Line], spans: Sequence[Span]) -> list[Row]:
    rows: list[Row] = []
    top = next(
        (
            n
            for n, line in enumerate(band[:_MOST_HEADER_LINES])
            if any(is_amount(run.text) for run in line[1:])
        ),
        0,
    )
    for number, line in enumerate(band):
        row = _row(line, spans, is_header=number < top)
        is_label = number == top and rows and rows[-1].keys() == {0}
        if (number > top or is_label) and _is_rest_of(rows[-1], row, band[number - 1], line):
            for column, cell in row.items():
                above = rows[-1].setdefault(column, Cell(""))
                above.text = f"{above.text}\n{cell.text}".strip()
        else:
            rows.append(row)
    return rows


def _row(line: Line, spans: Sequence[Span], is_header: bool) -> Row:
    row: Row = {}
    for run in line:
        cell = row.setdefault(_column_of(run, spans), Cell("", is_bold=run.is_bold))
        cell.text = f"{cell.text} {run.text}".strip()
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
