"""What every analysis returns."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from entityrank._runtime.files import replacing_file
from entityrank.errors import InputError
from entityrank.report.elements import Report
from entityrank.report.html import render_html
from entityrank.report.markup import render_latex, render_markdown
from entityrank.report.terminal import render_text
from entityrank.report.workbook import csv_text

if TYPE_CHECKING:
    import pandas


class Result:
    """Prints as tables, renders in Jupyter, and converts to other forms.

    A subclass gives `_report` and `to_record`, and `_rows` if its frame has more than that record.
    """

    _page = "report.html"

    def _report(self) -> Report:
        raise NotImplementedError

    def to_record(self) -> dict[str, Any]:
        """What the command's `--json` prints."""
        raise NotImplementedError

    def _rows(self) -> Iterable[Mapping[str, Any]]:
        return [self.to_record()]

    def to_frame(self) -> "pandas.DataFrame":
        """The figures as a data frame. This needs pandas.

        Returns
        -------
        pandas.DataFrame
            Columns are named as the JSON's keys, and an interval is two, ending in `low` and `high`.
        """
        import pandas

        return pandas.DataFrame([_flat(row) for row in self._rows()])

    def to_table(self, format: str = "markdown") -> str:
        """What the command's `--table` prints.

        Parameters
        ----------
        format : {"markdown", "latex", "csv"}
            The first two give every printed table; CSV gives the rows of `to_frame`.

        Returns
        -------
        str
        """
        match format:
            case "markdown":
                return render_markdown(self._report()) + "\n"
            case "latex":
                return render_latex(self._report()) + "\n"
            case "csv":
                return csv_text([_flat(row) for row in self._rows()])
        raise InputError(f"a table's format must be latex, markdown or csv, not {format!r}")

    def save_html(self, path: str | Path) -> None:
        """Write the report as one web page, which has no scripts and needs no network.

        Parameters
        ----------
        path : str or Path
        """
        page = self._html(whole_page=True)
        with replacing_file(path) as partial:
            partial.write_text(page, "utf-8")

    def _repr_html_(self) -> str:
        return self._html(whole_page=False)

    def _html(self, whole_page: bool) -> str:
        return render_html(self._page, report=self._report(), result=self, whole_page=whole_page)

    def __repr__(self) -> str:
        return render_text(self._report())


def _flat(record: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """One value to a column. Lists are left out."""
    row = {}
    for key, value in record.items():
        if key.endswith("interval") and isinstance(value, tuple | None):
            stem = prefix + key.removesuffix("interval")
            row[f"{stem}low"], row[f"{stem}high"] = value or (None, None)
        elif isinstance(value, Mapping):
            row |= _flat(value, f"{prefix}{key}.")
        elif not isinstance(value, list | tuple):
            row[prefix + key] = value
    return row
