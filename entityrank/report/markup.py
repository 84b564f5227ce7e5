"""A report's tables as LaTeX or Markdown, to paste into a paper."""

import re
from collections.abc import Callable, Iterator

from entityrank.errors import printable
from entityrank.report.elements import Figure, Report, Section

_LATEX_ESCAPES = str.maketrans(
    {character: rf"\{character}" for character in "&%$#_{}"}
    | {character: f"{{{character}}}" for character in "[*`"}  # they would join the command or sign before
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
    }
)
_HYPHEN_BEFORE_HYPHEN = re.compile("-(?=-)")
# An underscore between letters, as in a template's name, is no emphasis.
_MARKDOWN_MARKS = re.compile(r"[\\`*\[\]<>|&~$#]|(?<![^\W_])_|_(?![^\W_])")


def render_latex(report: Report) -> str:
    """A `table` for each section, after the summary as comments."""
    comments = (report.title, *report.summary, r"These tables need \usepackage{booktabs}.")
    tables = ("\n".join(_latex_table(section)) for section in report.sections if section.rows)
    return "\n\n".join(["\n".join(f"% {printable(line)}" for line in comments), *tables])


def render_markdown(report: Report) -> str:
    blocks = [f"## {_markdown(report.title)}", *map(_markdown, report.summary)]
    for section in report.sections:
        if section.rows:
            header, *rows = (f"| {' | '.join(cells)} |" for cells in _cells(section, _markdown))
            rule = "".join("|--:" if has_figures else "|---" for has_figures in section.figure_columns) + "|"
            blocks += [f"### {_markdown(section.title)}", _markdown(section.note)]
            blocks.append("\n".join([header, rule, *rows]))
    return "\n\n".join(filter(None, blocks))


def _latex_table(section: Section) -> list[str]:
    header, *rows = (" & ".join(cells) + r" \\" for cells in _cells(section, _latex))
    columns = "".join("r" if has_figures else "l" for has_figures in section.figure_columns)
    return [
        r"\begin{table}",
        r"\centering\small",
        rf"\begin{{tabular}}{{{columns}}}",
        *(r"\toprule", header, r"\midrule", *rows, r"\bottomrule"),
        r"\end{tabular}",
        rf"\caption{{{_latex(f'{section.title}. {section.note}')}}}",
        r"\end{table}",
    ]


def _cells(section: Section, escaped: Callable[[str | Figure], str]) -> Iterator[Iterator[str]]:
    return (map(escaped, row) for row in (section.headers, *section.rows))


def _latex(cell: str | Figure) -> str:
    if isinstance(cell, str):
        return _HYPHEN_BEFORE_HYPHEN.sub("-{}", printable(cell).translate(_LATEX_ESCAPES))
    text, detail = (part.translate(_LATEX_ESCAPES).replace("-", "$-$") for part in (cell.text, cell.detail))
    return rf"{text} {{\scriptsize ({detail})}}" if detail else text


def _markdown(cell: str | Figure) -> str:
    return _MARKDOWN_MARKS.sub(r"\\\g<0>", printable(str(cell)))
