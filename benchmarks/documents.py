"""Reading documents: time and memory against size in each format, and files past the limits under a cap."""

import csv
import io
import json
import os
import random
import resource
import subprocess
import sys
import time
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

from benchmarks.processes import Cost, run_process
from benchmarks.setting import Result, Setting
from entityrank import Document, build_index

_USUAL = 1000  # paragraphs, each with a row of a table: about 50 pages
_TEXT = "The harbour board met on Tuesday, and the new terminal was designed by Ingrid Halvorsen."
_CAP_BYTES, _CAP_SECONDS = 2 << 30, 20
_ENTITYRANK = (sys.executable, "-m", "entityrank")
_COLUMNS = ("Order", "Customer", "Town", "Region", "Item", "Quantity", "Price", "Total", "Date", "Status")
_LARGE_ROWS, _LARGE_BYTES = 500_000, 200_000_000
_QUESTION, _ANSWER = "Who is the customer of order SO-0000007?", "Orla Penhale"
_READ_FOLDER = """
import sys, time
sys.path.insert(0, sys.argv[1])
from entityrank import read_documents
def seconds():
    start = time.process_time()
    list(read_documents(sys.argv[2], on_bad=lambda error: None))
    return time.process_time() - start
print(min(seconds() for _ in range(3)))
"""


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


def measure_real_documents(setting: Setting) -> Iterator[Result]:
    """The best of three readings. ENTITYRANK_BASELINE may name the checkout of a commit to compare with."""

    def seconds(checkout: object) -> float:
        arguments = map(str, (checkout, setting.data / "documents" / "files"))
        return float(subprocess.check_output([sys.executable, "-c", _READ_FOLDER, *arguments]))

    ours = seconds(Path(__file__).parents[1])
    if baseline := os.environ.get("ENTITYRANK_BASELINE"):
        theirs = seconds(baseline)
        figures = f"{ours:.2f} against {theirs:.2f} CPU s"
        yield Result("Reading the real documents, against the baseline", figures, ours / theirs, 1, False)
    else:
        yield Result("Reading the real documents", f"{ours:.2f} CPU s", None)


def measure_workbook(setting: Setting) -> Iterator[Result]:
    ours, plain = (
        _indexed(setting, write(setting.scratch / name, 50_000)).cpu_seconds
        for name, write in (("orders.xlsx", _write_workbook), ("orders.csv", _write_csv))
    )
    figures = f"{ours:.1f} against {plain:.1f} CPU s"
    yield Result("`index` on a workbook of 50,000 rows by 10, against CSV", figures, ours / plain, 2, False)


def measure_large_workbook(setting: Setting) -> Iterator[Result]:
    return _large_file(setting, "xlsx", _write_workbook, _LARGE_ROWS)


def measure_large_texts(setting: Setting) -> Iterator[Result]:
    yield from _large_file(setting, "log", _write_log, _LARGE_BYTES // 100)
    yield from _large_file(setting, "csv", partial(_write_csv, note=" ".join([_TEXT] * 4)[:320]), _LARGE_ROWS)


def _large_file(
    setting: Setting, suffix: str, write: Callable[[Path, int], Path], rows: int
) -> Iterator[Result]:
    """`index` and then `ask`, at a tenth of the size and in full. Memory counts above that for ten rows."""
    path = setting.scratch / f"large.{suffix}"
    least, tenth, full = (_indexed(setting, write(path, count)) for count in (10, rows // 10, rows))
    ask = (*_ENTITYRANK, "ask", _QUESTION, str(setting.scratch / "index"), "--json")
    guess = json.loads(subprocess.check_output(ask))["ranking"][0]["candidate"]
    asked, name = run_process(*ask), f"`.{suffix}` of {rows:,} rows, {path.stat().st_size / 1e6:.0f} MB"
    figures = (
        f"{full.gigabytes:.2f} against {tenth.gigabytes:.2f} GB, from {least.gigabytes:.2f}; "
        f"{full.cpu_seconds:.0f} against {tenth.cpu_seconds:.0f} CPU s"
    )
    growth = (full.gigabytes - least.gigabytes) / (tenth.gigabytes - least.gigabytes)
    yield Result(f"Memory to index {name}, against a tenth", figures, growth, 10, False)
    figures = f"{asked.gigabytes:.2f} GB, {asked.cpu_seconds:.1f} CPU s"
    yield Result("Right guesses of `ask` on that index, of 1", figures, guess == _ANSWER, 1)


def _indexed(setting: Setting, path: Path) -> Cost:
    return run_process(*_ENTITYRANK, "index", path, "-o", setting.scratch / "index")


def _orders(count: int) -> Iterator[tuple[Any, ...]]:
    """Made-up rows for `_COLUMNS`. The date is a day of March 2024."""
    draw = random.Random(0)
    names = [f"{first} {last}" for first in ("Ada", "Hal", "Ida", "Jon") for last in ("Lee", "Nair", "Quill")]
    for number in range(count):
        quantity, price = draw.randint(1, 50), draw.randint(100, 99_999) / 100
        yield (
            *(f"SO-{number:07}", _ANSWER if number == 7 else draw.choice(names)),
            *map(
                draw.choice, (("Ashby", "Delve", "Eastholm"), ("North", "South"), ("Lamp", "Stool", "Shelf"))
            ),
            *(quantity, price, quantity * price, draw.randint(1, 31), draw.choice(("Paid", "Open"))),
        )


def _write_log(path: Path, count: int) -> Path:
    with path.open("w") as log:
        for order, customer, town, _, _, quantity, price, _, day, _ in _orders(count):
            line = f"2024-03-{day:02} INFO worker-{quantity} {customer} is the customer of order {order}, {price}"
            log.write(f"{line} in {town}".ljust(99) + "\n")
    return path


def _write_csv(path: Path, count: int, note: str = "") -> Path:
    with path.open("w", newline="") as stream:
        (rows := csv.writer(stream)).writerow([*_COLUMNS, *["Note"] * bool(note)])
        for *start, price, total, day, status in _orders(count):
            shown = f"${price:,.2f}", f"${total:,.2f}", f"{day} March 2024"
            rows.writerow([*start, *shown, status, *[note] * bool(note)])
    return path


def _write_workbook(path: Path, count: int) -> Path:
    """As Excel lays one out, with shared strings. A library would take minutes to write the largest."""
    strings: dict[str, int] = {}

    def cell(address: str, value: Any) -> str:
        if isinstance(value, str):
            return f'<c r="{address}" t="s"><v>{strings.setdefault(value, len(strings))}</v></c>'
        style, value = {"G": (1, value), "H": (1, value), "I": (2, 45_351 + value)}.get(
            address[0], (0, value)
        )
        return f'<c r="{address}" s="{style}"><v>{value}</v></c>'

    def links(**targets: str) -> str:
        each = (
            f'<Relationship Id="{kind}" Type="/{kind}" Target="{part}"/>' for kind, part in targets.items()
        )
        return f"<Relationships>{''.join(each)}</Relationships>"

    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        with io.TextIOWrapper(archive.open("xl/sheet.xml", "w"), "utf-8") as sheet:
            sheet.write(
                '<worksheet xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"><sheetData>'
            )
            for number, row in enumerate(chain([_COLUMNS], _orders(count)), 1):
                cells = (
                    cell(f"{letter}{number}", value) for letter, value in zip("ABCDEFGHIJ", row, strict=True)
                )
                sheet.write(f'<row r="{number}">{"".join(cells)}</row>')
            sheet.write("</sheetData></worksheet>")
        parts = {
            "workbook.xml": '<workbook><sheets><sheet name="Orders" id="worksheet"/></sheets></workbook>',
            "_rels/workbook.xml.rels": links(
                worksheet="sheet.xml", styles="styles.xml", sharedStrings="strings.xml"
            ),
            "styles.xml": '<styleSheet><cellXfs><xf/><xf numFmtId="7"/><xf numFmtId="14"/></cellXfs></styleSheet>',
            "strings.xml": f"<sst>{''.join(f'<si><t>{each}</t></si>' for each in strings)}</sst>",
        }
        for name, text in parts.items():
            archive.writestr(f"xl/{name}", text)
    return path


def measure_refusals(setting: Setting) -> Iterator[Result]:
    """Each must end in a message that names a limit, within 2 GB and 20 CPU seconds."""
    markup = _zipped({"content.xml": f"<body>{'<p/>' * 15_000_000}</body>"})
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
