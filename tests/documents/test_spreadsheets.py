"""`workbooks/depot.xlsx` was written by XlsxWriter, and LibreOffice saved it as `.xls` and `.ods`."""

import io
import json
import zipfile
from pathlib import Path

import pytest
import xlsxwriter

from entityrank import InputError, read_documents
from entityrank.documents.blocks import NOTICE
from entityrank.documents.spreadsheets import workbook_blocks

WORKBOOKS = Path(__file__).with_name("workbooks")
SEEN = {
    **{"Fee": "$1,234.50", "Sales": "45.0K", "Hours": "37:30", "Start": "4 March 2024", "Day": "Monday"},
    **{"Opens": "4 March 2024 09:00", "Share": "28.0%", "Size": "2 1/4", "Rent": "$1,265", "Deposit": "$500"},
    **{"Insured": "TRUE", "Double fee": "2469"},
}


def workbook(write, **options):
    with xlsxwriter.Workbook(content := io.BytesIO(), options) as book:
        write(book, book.add_worksheet("Staff"))
    return content.getvalue()


def cells(content):
    return {block.cell: block.text for block in workbook_blocks(content) if block.kind != NOTICE}


def notices(content):
    return [(block.sheet, block.text) for block in workbook_blocks(content) if block.kind == NOTICE]


@pytest.fixture(scope="session")
def with_rows(zipped):
    """A workbook whose one sheet has this XML for its rows."""

    def make(rows):
        archive = zipfile.ZipFile(io.BytesIO(workbook(lambda book, sheet: book.set_calc_mode("auto"))))
        parts = {name: archive.read(name).replace(b' fullCalcOnLoad="1"', b"") for name in archive.namelist()}
        sheet = f'<x:worksheet xmlns:x="urn:any"><x:sheetData>{rows}</x:sheetData></x:worksheet>'
        return zipped(parts | {"xl/worksheets/sheet1.xml": sheet})

    return make


@pytest.mark.parametrize("suffix", ["xlsx", "xls", "ods"])
def test_each_format_reads_as_the_screen_shows_it(suffix):
    blocks = list(workbook_blocks((WORKBOOKS / f"depot.{suffix}").read_bytes()))
    values = {block.row: block.text for block in blocks if block.column == "Value" and block.row != "Balance"}
    assert values == SEEN
    agents = [(block.sheet, block.cell, block.text) for block in blocks if block.column == "Agent"]
    assert agents == [
        ("Agents", "C2", "Ines Corvo"),
        ("Agents", "C3", "Hal Quill"),
        ("Agents", "C4", "Gus Falk"),
    ]
    texts = {block.text for block in blocks}
    assert {"Bookings go to Orla Penhale.", "Ring René first.", "withdrawn in May"} <= texts
    assert not texts & {"hush", "Secret", "Concealed", "Gone", "A private remark"}
    assert all(block.headings[0] == block.sheet for block in blocks if block.kind != NOTICE)


def test_merged_headers_and_a_stray_cell(paragraphs):
    def write(book, sheet):
        sheet.merge_range("A1:A2", "Name")
        sheet.merge_range("B1:C1", "Pay")
        sheet.write_row("B2", ["Base", "Bonus"])
        sheet.write_row("A3", ["Cy Young", 9500, 300])
        sheet.write_blank("XFD1000000", None, book.add_format({"bold": True}))

    assert paragraphs(workbook_blocks(workbook(write))) == ["Name: Cy Young; Pay Base: 9500; Pay Bonus: 300"]


@pytest.mark.parametrize("is_table", [False, True])
def test_a_row_that_passes_the_filter_was_hidden_on_purpose(is_table):
    def write(book, sheet):
        if is_table:
            sheet.add_table("A1:B4", {"columns": [{"header": "Name"}, {"header": "Team"}]})
        else:
            sheet.write_row("A1", ["Name", "Team"])
            sheet.autofilter("A1:B4")
        for number, row in enumerate([["Ada", "Red"], ["Bo", "Blue"], ["Cy", "Red"]], 1):
            sheet.write_row(number, 0, row)
            sheet.set_row(number, options={"hidden": number > 1})

    archive, filtered = zipfile.ZipFile(io.BytesIO(content := workbook(write))), io.BytesIO()
    assert {"Bo", "Cy"}.isdisjoint(cells(content).values())  # the buttons alone hide nothing
    test = b'><filterColumn colId="1"><filters><filter val="Red"/></filters></filterColumn></autoFilter>'
    with zipfile.ZipFile(filtered, "w") as copy:
        for name in archive.namelist():
            start = b'<autoFilter ref="A1:B4"'
            copy.writestr(name, archive.read(name).replace(start + b"/>", start + test))
    assert {"Ada", "Bo", "Cy"} & set(cells(filtered.getvalue()).values()) == {"Ada", "Bo"}


def test_dates_from_1904():
    def write(book, sheet):
        sheet.write("A1", 43893, book.add_format({"num_format": 14}))

    assert cells(workbook(write, date_1904=True)) == {"A1": "4 March 2024"}


def test_a_formula_has_a_value_only_if_it_was_calculated(with_rows):
    stored = ["", "<x:v/>", "<x:v>0</x:v>"]
    rows = "".join(f"<x:row><x:c><x:f>1-1</x:f>{each}</x:c></x:row>" for each in stored)
    content = with_rows(f'{rows}<x:row><x:c t="str"><x:f>""</x:f><x:v/></x:c></x:row>')
    assert cells(content) == {"A1": "#N/A", "A2": "#N/A", "A3": "0"}
    assert "no value: A1, A2; to recalculate" in notices(content)[0][1]


def test_the_zeros_of_an_uncalculated_array_are_no_values():
    content = workbook(lambda book, sheet: sheet.write_array_formula("B1:B7", "{=A1:A7+1}"))
    assert set(cells(content).values()) == {"#N/A"}
    assert "B1, B2, B3, B4, B5 and 2 more" in notices(content)[0][1]


def test_ask_reports_a_workbook_that_needs_recalculating(cli):
    path = WORKBOOKS / "formula-unsaved.xls"
    record = json.loads(cli("ask", "What is the total?", path, "--json").out)
    assert record["answer"] is None and "has no value" in record["note"]
    [unread] = record["unreadable"]
    assert unread["file"] == str(path) and "sheet S: formulas were never calculated" in unread["reason"]


def test_cells_of_every_type(with_rows):
    stored = {
        '<x:c t="inlineStr"><x:is><x:t>東京</x:t><x:rPh><x:t>とうきょう</x:t></x:rPh></x:is></x:c>': "東京",
        '<x:c t="str"><x:v>a_x000D_\nb_x005F_x0041_</x:v></x:c>': "a\nb_x0041_",
        '<x:c t="e"><x:v>#DIV/0!</x:v></x:c>': "#DIV/0!",
        '<x:c t="b"><x:v>0</x:v></x:c>': "FALSE",
        '<x:c s="99"><x:v>1E-2</x:v></x:c>': "0.01",
        "<x:c><x:v>n/a</x:v></x:c>": "n/a",
    }
    content = with_rows("".join(f"<x:row>{each}</x:row>" for each in stored))
    assert list(cells(content).values()) == list(stored.values())


def test_struck_and_hidden_shapes_are_left_out(zipped):
    content = workbook(lambda book, sheet: [sheet.insert_textbox(f"B{n}", f"Box {n}") for n in (2, 9, 20)])
    archive = zipfile.ZipFile(io.BytesIO(content))
    drawing = archive.read(part := "xl/drawings/drawing1.xml")
    drawing = drawing.replace(b"<a:rPr ", b'<a:rPr strike="sngStrike" ', 1).replace(
        b'name="TextBox 2"', b'hidden="1"'
    )
    parts = {name: archive.read(name) for name in archive.namelist()} | {part: drawing}
    assert cells(zipped(parts)) == {"B20": "Box 20"}


def test_an_open_document_with_repeats_and_values_alone(zipped):
    spaces = " ".join(
        f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "table")
    )
    rows = [
        ("", 'office:value-type="percentage" office:value="0.25" table:number-columns-repeated="2"'),
        ('table:number-rows-repeated="1000000"', 'table:number-columns-repeated="16384"'),
        ('table:number-rows-repeated="2"', 'office:date-value="2024-03-04"'),
        ("", 'table:formula="of:=1+1"'),
    ]
    table = "".join(
        "<table:table-row {}><table:table-cell {}/></table:table-row>".format(*row) for row in rows
    )
    body = (
        f'<office:spreadsheet {spaces}><table:table table:name="S">{table}</table:table></office:spreadsheet>'
    )
    content = zipped({"content.xml": body})
    assert cells(content) == {
        "A1": "25%",
        "B1": "25%",
        "A1000002": "4 March 2024",
        "A1000003": "4 March 2024",
        "A1000004": "#N/A",
    }
    assert "A1000004" in notices(content)[0][1]


def test_the_content_shows_the_format(tmp_path):
    (path := tmp_path / "a.xlsx").write_bytes((WORKBOOKS / "depot.xls").read_bytes())
    assert "$1,265" in next(read_documents(path)).text
    (path := tmp_path / "a.xls").write_text("Item\tPrice\nLamp\t$48\n")
    with pytest.raises(InputError, match="this is text, not a workbook"):
        list(read_documents(path))
