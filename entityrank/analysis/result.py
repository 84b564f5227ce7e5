"""What every analysis returns."""

from pathlib import Path
from typing import Any

from entityrank.analysis.report import Report
from entityrank.analysis.terminal import render_text
from entityrank.analysis.web_page import render_html
from entityrank.storage.output import replacing_file


class Result:
    """Prints as tables, renders in Jupyter, and saves as a web page. A subclass gives `_report`."""

    _page = "report.html"

    def _report(self) -> Report:
        raise NotImplementedError

    def to_record(self) -> dict[str, Any]:
        """What the command's `--json` prints."""
        raise NotImplementedError

    def save_html(self, path: str | Path) -> None:
        """Write one file, which has no scripts and needs no network."""
        page = self._html(whole_page=True)
        with replacing_file(path) as partial:
            partial.write_text(page, "utf-8")

    def _repr_html_(self) -> str:
        return self._html(whole_page=False)

    def _html(self, whole_page: bool) -> str:
        return render_html(self._page, report=self._report(), result=self, whole_page=whole_page)

    def __repr__(self) -> str:
        return render_text(self._report())
