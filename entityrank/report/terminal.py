"""A report as plain text."""

import shutil
import sys
from io import StringIO

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from entityrank.errors import printable
from entityrank.report.elements import Report, Section

_PIPED_SIZE = (120, 24)
_UNLIMITED_WIDTH = 1_000_000


def render_text(report: Report) -> str:
    """Lines wrap only for a terminal: in a pipe or a file, a row stays one line."""
    output, width = StringIO(), terminal_width() if sys.stdout and sys.stdout.isatty() else _UNLIMITED_WIDTH
    console = Console(file=output, width=width, height=_PIPED_SIZE[1], color_system=None, force_jupyter=False)
    for line in (report.title, *report.summary):
        console.print(_literal(line))
    for section in report.sections:
        if section.rows:
            console.print()
            console.print(*map(_literal, filter(None, (section.title, section.note))), sep="\n")
            console.print(_table(section))
    return "\n".join(line.rstrip() for line in output.getvalue().splitlines())


def terminal_width() -> int:
    return shutil.get_terminal_size(_PIPED_SIZE).columns


def _table(section: Section) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for header, has_figures in zip(section.headers, section.figure_columns, strict=True):
        table.add_column(_literal(header), justify="right" if has_figures else "left", overflow="fold")
    for row in section.rows:
        table.add_row(*(_literal(str(cell)) for cell in row))
    return table


def _literal(text: str) -> Text:
    """Rich reads no markup or emoji codes in a `Text`."""
    return Text(printable(text))
