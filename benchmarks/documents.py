"""Reading documents: time against size in each format, and files past the limits under a cap."""

import io
import resource
import subprocess
import sys
import time
import zipfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks.setting import Result, Setting
from entityrank import Document, build_index

_USUAL = 1000  # paragraphs, each with a row of a table: about 50 pages
_TEXT = "The harbour board met on Tuesday, and the new terminal was designed by Ingrid Halvorsen."
_CAP_BYTES, _CAP_SECONDS = 2 << 30, 20


def _zipped(members: dict[str, str]) -> bytes:
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return content.getvalue()


def _marked_up(count: int, paragraph: str, table: str, row: str, cell: str) -> str:
    rows = "".join(row.format(cell.format("Tea") + cell.format(n)) for n in range(count))
    return paragraph.format(_TEXT) * count + table.format(rows)


def _html(count: int) -> str:
    return _marked_up(count, "<p>{}</p>", "<table>{}</table>", "<tr>{}</tr>", "<td>{}</td>")


def _docx(count: int) -> bytes:
    text = "<p><r><t>{}</t></r></p>"
    body = _marked_up(count, text, "<tbl>{}</tbl>", "<tr>{}</tr>", f"<tc>{text}</tc>")
    space = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    return _zipped({"word/document.xml": f'<document xmlns="{space}"><body>{body}</body></document>'})


def _odt(count: int) -> bytes:
    body = _marked_up(
        count, "<p>{}</p>", "<table>{}</table>", "<table-row>{}</table-row>", "<table-cell>{}</table-cell>"
    )
    return _zipped({"content.xml": f"<body>{body}</body>"})


def _xlsx(count: int) -> bytes:
    from openpyxl import Workbook

    sheet = (workbook := Workbook()).worksheets[0]
    for number in range(count):
        sheet.append([_TEXT, number, number / 7])
    workbook.save(content := io.BytesIO())
    return content.getvalue()


def _pptx(count: int) -> bytes:
    from pptx import Presentation

    deck = Presentation()
    for _ in range(count // 20):
        deck.slides.add_slide(deck.slide_layouts[1]).placeholders[1].text = f"{_TEXT}\n" * 20
    deck.save(content := io.BytesIO())
    return content.getvalue()


def _pdf(count: int, pages: Path) -> bytes:
    import pypdfium2

    whole, part = pypdfium2.PdfDocument.new(), pypdfium2.PdfDocument(pages)
    for _ in range(count // _USUAL):
        whole.import_pages(part)
    whole.save(content := io.BytesIO())
    return content.getvalue()


def measure_reading(setting: Setting) -> Iterator[Result]:
    makers: dict[str, Callable[[int], str | bytes]] = {
        "txt": lambda count: f"{_TEXT[:40]}\n{_TEXT[40:]}\n\n" * 2 * count,
        "md": lambda count: _marked_up(count, "{}\n\n", "|A|B|\n|-|-|\n{}", "|{}\n", "{}|"),
        "rtf": lambda count: "{\\rtf1 " + _marked_up(count, "{}\\par ", "{}", "{}\\row ", "{}\\cell ") + "}",
        "eml": lambda count: f"Content-Type: text/html\n\n{_html(count)}",
        "pdf": lambda count: _pdf(count, setting.data / "documents" / "files" / "pdf" / "cdc-housing.pdf"),
        **{"html": _html, "docx": _docx, "odt": _odt, "xlsx": _xlsx, "pptx": _pptx},
    }
    build_index(Document("", _TEXT))
    for suffix, make in makers.items():
        seconds = []
        for count in (_USUAL, _USUAL, 10 * _USUAL):  # the first imports the library
            path = _saved(setting, f"sized.{suffix}", make(count))
            start = time.process_time()
            build_index(path)
            seconds.append(time.process_time() - start)
        figures = f"{seconds[2]:.2f} against {seconds[1]:.2f} CPU s"
        yield Result(
            f"Time to index `.{suffix}`, ten times the size", figures, seconds[2] / seconds[1], 15, False
        )


def measure_refusals(setting: Setting) -> Iterator[Result]:
    """Each must end in a message that names a limit, within 2 GB and 20 CPU seconds."""
    markup = _zipped({"content.xml": "<p/>" * 15_000_000})
    files = {f"markup.{suffix}": markup for suffix in ("docx", "xlsx", "pptx", "odt", "epub")}
    files["stream.pdf"] = b"%PDF-1.4\n1 0 obj<</Filter/FlateDecode>>stream\n" + zlib.compress(
        b"(x)Tj " * 10**7
    )
    texts = {
        "deep.html": "<div>" * 1_000_000,
        "spans.html": "<table><tr>" + "<td rowspan=0 colspan=1000>x" * 99 + "<tr>" * 9999,
        "headers.html": f"<table><tr><th>a<th colspan=999>{'x' * 999}" + f"<tr>{'<td>1' * 999}" * 150,
        "header.eml": "To: " + "a@example.com, " * 100_000,
    }

    def cap() -> None:
        resource.setrlimit(resource.RLIMIT_DATA, (_CAP_BYTES, _CAP_BYTES))
        resource.setrlimit(resource.RLIMIT_CPU, (_CAP_SECONDS, _CAP_SECONDS))

    refused = []
    for name, content in (files | texts).items():
        command = [
            "-m",
            "entityrank",
            "index",
            _saved(setting, name, content),
            "-o",
            setting.scratch / "none",
        ]
        run = subprocess.run(
            [sys.executable, *map(str, command)], preexec_fn=cap, capture_output=True, text=True, check=False
        )
        refused += [name] * (run.returncode == 2 and "limit" in run.stderr)
    yield Result(
        "Files past a limit that are refused under the cap",
        ", ".join(refused),
        len(refused),
        len(files | texts),
    )


def _saved(setting: Setting, name: str, content: str | bytes) -> Path:
    (path := setting.scratch / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return path
