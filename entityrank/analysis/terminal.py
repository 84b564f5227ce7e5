"""A report as plain text."""

import re
import shutil
from io import StringIO

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from entityrank.analysis.report import Figure, Report, Section

_PIPED_SIZE = (120, 24)
# What a terminal would obey rather than show, and lone surrogates, which cannot be written.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def render_text(report: Report) -> str:
    output = StringIO()
    console = Console(file=output, width=terminal_width(), color_system=None, force_jupyter=False)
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


def printable(text: str) -> str:
    """The text on one line, with control characters spelled out."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], " ".join(text.split()))


def _table(section: Section) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for header, has_figures in zip(section.headers, section.figure_columns, strict=True):
        table.add_column(_literal(header), justify="right" if has_figures else "left", overflow="fold")
    for row in section.rows:
        table.add_row(*(_literal(_words(cell)) for cell in row))
    return table


def _words(cell: str | Figure) -> str:
    if isinstance(cell, str):
        return cell
    return f"{cell.text} ({cell.detail})" if cell.detail else cell.text


def _literal(text: str) -> Text:
    """Rich reads no markup or emoji codes in a `Text`."""
    return Text(printable(text))
