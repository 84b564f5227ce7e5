import csv
import datetime
import json
import shutil
import zipfile
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from openpyxl.comments import Comment
from openpyxl.styles import Font, PatternFill
from openpyxl.worksheet.table import Table

from entityrank import Document, InputError, build_index, fill
from entityrank.qa.fill import cells
from entityrank.qa.fill.question_lists import read_question_list
from entityrank.qa.fill.table import read_table

SHOPS = ["Acme", "Birch", "Cole", "Dunn", "Elm", "Fry", "Gale", "Hart"]


def total(number):
    return 10 + 3.25 * number


def bill(number, date=None):
    return (
        f"{SHOPS[number % 8].upper()} STORES, LTD\nDate: {date or f'{number % 12 + 14}/03/2020'}\n"
        f"Net {total(number) - 2:.2f}\nTax 2.00\nTotal {total(number):.2f}\nCash 500.00\n"
    )


def write_bills(folder, count):
    folder.mkdir(exist_ok=True)
    for number in range(count):
        (folder / f"{number}.txt").write_text(bill(number))
    return folder


@pytest.fixture
def bills(tmp_path):
    return write_bills(tmp_path / "bills", 6)


def workbook(path, *rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(path)
    return path


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("first")
    rows = [(f"{n}.txt", total(n), datetime.date(2020, 3, 14 + n)) for n in range(2)]
    table = workbook(folder / "table.xlsx", ("file", "Total", "Date"), *rows)
    result = fill(table, write_bills(folder / "bills", 6))
    for name in ("filled.xlsx", "filled.csv", "filled.jsonl"):
        result.save(folder / name)
    return folder


@pytest.fixture
def filled(first_run, tmp_path):
    """Two rows by the user, and four of guesses."""
    return shutil.copytree(first_run, tmp_path / "run") / "filled.xlsx"


def edit(path, change):
    book = openpyxl.load_workbook(path)
    change(book.worksheets[0])
    book.save(path)


def labels(path):
    return {
        (each.file, each.question): each.answers
        for each in read_question_list(path)
        if each.answers is not None
    }


USERS = {
    ("0.txt", "Total"): ("10",),
    ("1.txt", "Total"): ("13.25",),
    ("0.txt", "Date"): ("2020-03-14",),
    ("1.txt", "Date"): ("2020-03-15",),
}


def guesses(result, field):
    return [cell["answer"] or cell["guess"] for cell in result.cells if cell["field"] == field]


def test_json_lines_have_a_line_for_each_cell(filled):
    lines = list(map(json.loads, filled.with_suffix(".jsonl").read_text().splitlines()))
    assert len(lines) == 12
    assert lines[1] | {"note": None} == {
        **{
            "file": "0.txt",
            "field": "Date",
            "status": "checked",
            "answer": "2020-03-14",
            "guess": None,
        },
        **{"items": None, "value": "2020-03-14", "probability": None, "evidence": "Date: 14/03/2020"},
        **{"place": "line 2", "note": None},
    }
    assert [lines[4][key] for key in ("file", "status", "answer", "value", "guess", "evidence", "place")] == [
        *("2.txt", "unsure", None, None, "16.5", "Total 16.50", "line 5")
    ]


def test_an_unsure_cell_is_marked_and_shows_its_evidence(filled):
    cell = openpyxl.load_workbook(filled).active["B4"]
    assert (cell.value, cell.fill.fill_type, cell.hyperlink.target) == ("? 16.5", "solid", "bills/2.txt")
    assert cell.comment.text.startswith("Total 16.50\nline 5\nunsure")
    row = pd.read_csv(filled.with_suffix(".csv")).iloc[2]
    assert pd.isna(row["Total"]) and (row["Total (status)"], row["Total (guess)"]) == ("unsure", 16.5)


@pytest.mark.slow
def test_enough_rows_give_real_values_in_the_users_format(tmp_path):
    rows = [
        (f"{n}.txt", total(n), datetime.date(2020, 3, n % 12 + 14), f"{SHOPS[n % 8]} Stores Ltd")
        for n in range(24)
    ]
    table = workbook(tmp_path / "t.xlsx", ("File", "Total", "Date", "Shop"), *rows)
    edit(table, lambda sheet: setattr(sheet["C2"], "number_format", "d mmm yyyy"))
    (write_bills(tmp_path / "bills", 24) / "new.txt").write_text(
        bill(30, "03/04/2021").replace("GALE", "NEW LEAF")
    )
    result = fill(table, tmp_path / "bills", output=table)
    name, amount, day, shop = openpyxl.load_workbook(table).active[26][:4]
    assert (name.value, amount.value, day.value) == ("new.txt", 107.5, datetime.datetime(2021, 4, 3))
    assert (day.number_format, shop.value.removeprefix("? ")) == ("d mmm yyyy", "New Leaf Stores Ltd")
    assert [(each.type, each.right, each.held_out) for each in result.columns] == [
        (kind, 24, 24) for kind in ("number", "date", "text")
    ]
    assert not any(file == "new.txt" for file, _ in labels(table))


def test_a_date_that_the_rows_do_not_decide_is_unsure():
    def last(first_date):
        documents = [Document("a", bill(0, first_date)), Document("b", bill(1, "03/04/2020"))]
        return fill([{"file": "a", "Date": "2020-03-14"}], documents).cells[-1]

    assert (last("14/03/2020")["guess"], last("03/14/2020")["guess"]) == ("2020-04-03", "2020-03-04")
    undecided = last("14 March 2020")
    assert (undecided["status"], undecided["guess"]) == ("unsure", "03/04/2020") and "two ways" in undecided[
        "note"
    ]


def reordered(sheet):
    rows = list(sheet.iter_rows(min_row=2, values_only=True))[::-1]
    sheet.delete_rows(2, len(rows))
    for number, row in enumerate(rows):
        for column, value in enumerate(row, 1):
            sheet.cell(2 + 2 * number, column, value)
    sheet.insert_rows(1, 2)
    sheet.insert_cols(2)
    sheet["A1"] = "Bills of March"


def with_paths(sheet):
    for cell in sheet["A"][1:]:
        cell.value = f"moved/{cell.value}"


@pytest.mark.parametrize(
    "change", [lambda sheet: None, reordered, lambda sheet: sheet.cell(1, 2, "Sum"), with_paths]
)
def test_its_own_guesses_are_never_labels(filled, change):
    edit(filled, change)
    table = read_table(filled)
    assert sorted(text for own in table.labels(table.columns).values() for text in own.values()) == sorted(
        text for (text,) in USERS.values()
    )


def test_nor_are_they_in_csv_or_json_lines(filled):
    assert labels(filled.with_suffix(".csv")) == labels(filled.with_suffix(".jsonl")) == USERS
    pd.read_csv(filled.with_suffix(".csv")).to_excel(filled, index=False)
    assert labels(filled) == USERS


def test_guesses_without_their_record_are_refused(filled):
    pd.read_excel(filled).to_csv(path := filled.with_name("saved.csv"), index=False)
    with pytest.raises(InputError, match="cannot be told from your values"):
        fill(path, filled.parent / "bills")


def test_changed_cleared_and_marked_cells_are_checked(filled):
    def correct(sheet):
        sheet["B4"], sheet["C5"], sheet["D6"] = 14.5, None, "x"

    edit(filled, correct)
    expected = USERS | {("2.txt", "Total"): ("14.5",), ("3.txt", "Date"): ()}
    expected |= {("4.txt", "Total"): ("23",), ("4.txt", "Date"): ("2020-03-18",)}
    for _ in range(2):
        assert labels(filled) == expected
        fill(filled, filled.parent / "bills", output=filled)
    sheet = openpyxl.load_workbook(filled).active
    assert [(sheet[at].value, sheet[at].fill.fill_type) for at in ("B4", "C5", "B6")] == [
        (14.5, None),
        (None, None),
        (23, None),
    ]


def test_a_mark_does_not_confirm_what_was_filled_in_after_it(filled):
    def mark_and_add(sheet):
        sheet["D6"], sheet["G1"], sheet["G2"] = "x", "Tax", 2

    edit(filled, mark_and_add)
    fill(filled, filled.parent / "bills", output=filled)
    assert openpyxl.load_workbook(filled).active["G6"].value == "? 2"
    assert [file for file, field in labels(filled) if field == "Tax"] == ["0.txt"]


def test_corrections_improve_the_other_rows(tmp_path):
    (folder := tmp_path / "bills").mkdir()
    for number in range(7):
        rounded = f"Payable {int(total(number)) - 1}.00\n" * (number > 1)
        (folder / f"{number}.txt").write_text(bill(number).replace("Cash", f"{rounded}Cash"))
    table = workbook(tmp_path / "t.xlsx", ("file", "Paid"), ("0.txt", 10), ("1.txt", 13.25))
    assert guesses(fill(table, folder, output=table), "Paid")[5:] == ["26.25", "29.5"]
    edit(table, lambda sheet: [sheet.cell(number + 2, 2, int(total(number)) - 1) for number in (2, 3, 4)])
    assert guesses(fill(table, folder, output=table), "Paid")[5:] == ["25", "28"]


def test_all_that_is_the_users_survives(bills):
    book = openpyxl.Workbook()
    sheet = book.active
    for row in (
        ["Bills"],
        ["No", "File", "Total", "Paid", "Twice", "Notes"],
        *([n + 1, f"{5 - n}.txt"] for n in range(4)),
    ):
        sheet.append(row)
    for row in range(3, 7):
        sheet.cell(row, 5, f"=C{row}*2")
    sheet["C3"], sheet["D3"], sheet["D5"] = total(5), "yes", "no"
    sheet["C3"].font, sheet["C3"].comment = Font(italic=True), Comment("Mine", "Me")
    sheet["C4"].fill, sheet.column_dimensions["B"].width = PatternFill("solid", "FF00FF00"), 33
    sheet.add_table(Table(displayName="Bills", ref="A2:F6"))
    book.create_sheet("Evidence")["A1"] = "My own"
    book.save(path := bills / "table.xlsx")
    before = list(sheet.iter_rows(values_only=True))
    for _ in range(2):
        result = fill(path, bills, output=path)
        book = openpyxl.load_workbook(path)
        sheet = book.active
        for old, new in zip(before, sheet.iter_rows(values_only=True), strict=False):
            assert all(one == other for one, other in zip(old, new, strict=False) if one is not None)
        assert [cell.value for cell in sheet["B"][2:]] == [f"{n}.txt" for n in (5, 4, 3, 2, 0, 1)]
        assert (sheet["C3"].font.italic, sheet["C3"].comment.text) == (True, "Mine")
        assert (sheet["C4"].fill.fgColor.rgb, sheet.column_dimensions["B"].width) == ("FF00FF00", 33)
        assert (sheet["C5"].value, sheet["D4"].value, sheet["F4"].value) == ("? 19.75", None, None)
        assert (sheet.tables["Bills"].ref, book["Evidence"]["A1"].value, len(book.sheetnames)) == (
            "A2:I8",
            "My own",
            3,
        )
        assert [each.field for each in result.columns if each.source == "own"] == ["No", "Paid", "Notes"]


def test_a_csv_table_keeps_its_cells_and_delimiter(bills, tmp_path):
    (path := tmp_path / "t.csv").write_text("file;Total;Ref\n0.txt;10,00;=1+1\n1.txt;13,25;007\n")
    for _ in range(2):
        fill(path, bills, output=path)
        rows = list(csv.DictReader(path.open(encoding="utf-8-sig"), delimiter=";"))
        assert [(row["Total"], row["Ref"]) for row in rows[:2]] == [("10,00", "=1+1"), ("13,25", "007")]
        assert (rows[2]["Total (guess)"], len(rows), len(rows[0])) == ("16,50", 6, 12)


def test_it_does_not_overwrite_corrections_or_what_it_cannot_write_again(cli, filled):
    table, bills = filled.with_name("table.xlsx"), filled.with_name("bills")
    cli("fill", table, bills, "-o", filled)
    edit(filled, lambda sheet: sheet.cell(4, 2, 14.5))
    with zipfile.ZipFile(table, "a") as package:
        package.writestr("xl/slicers/slicer1.xml", "<slicers/>")
    for output, message in ((filled, "'14.5' under 'Total' for 2.txt"), (table, "has slicers")):
        before = output.read_bytes()
        assert message in cli("fill", table, bills, "-o", output, status=2).err
        assert output.read_bytes() == before


def test_a_table_that_was_saved_during_the_run_is_left_alone(filled):
    result = fill(filled, filled.with_name("bills"))
    edit(filled, lambda sheet: sheet.cell(4, 2, 14.5))
    with pytest.raises(InputError, match="has changed since it was read"):
        result.save(filled)


def test_values_and_files_that_are_not_found_are_named(cli, bills, tmp_path):
    (bills / "bad.pdf").write_bytes(b"%PDF-1.4 cut short")
    (path := tmp_path / "t.csv").write_text("file,Total\n0.txt,10\n1,13.25\n2.txt,61.5\ngone.txt,4\n")
    record = json.loads(cli("fill", path, bills, "--json").out)
    assert record["not_found"] == [{"file": "2.txt", "field": "Total", "value": "61.5", "nearest": None}]
    assert [each["file"].rpartition("/")[2] for each in record["unreadable"]] == ["bad.pdf", "gone.txt"]
    assert [cell["status"] for cell in record["cells"][:4]] == ["checked"] * 4
    assert "Not read" in record["cells"][-1]["note"] and record["cells"][-1]["guess"] is None
    assert all(each in cli("fill", path, bills).out for each in ("61.5", "gone.txt", "Expected accuracy"))


def test_lists_durations_and_a_value_at_the_end_of_a_long_document():
    firms = [
        "Acme Inc.",
        "Birch Ltd.",
        "Cole Corp.",
        "Dunn LLC",
        "Elm Inc.",
        "Fry Ltd.",
        "Gale Corp.",
        "Hart LLC",
    ]
    terms = {
        "two (2) years": "2 years",
        "eighteen months": "18 months",
        "one year": "1 year",
        "six (6) months": "6 months",
    }
    filler = "Each party shall give notice within thirty (30) days of any loss of the other's papers. "

    def contract(number, term):
        return (
            f"This agreement is made between {firms[2 * number]} and {firms[2 * number + 1]} on 3 May 2020.\n\n"
            f"{filler * (1720 if number == 3 else 40)}\n\nThis agreement expires after {term}."
        )

    documents = {str(number): contract(number, term) for number, term in enumerate(terms)}
    table = [
        {"file": str(number), "Parties": "; ".join(firms[2 * number : 2 * number + 2]), "Term": term}
        for number, term in enumerate(list(terms.values())[:3])
    ]
    result = fill(table, documents)
    assert len(documents["3"]) > 150_000 and result.cells[0]["items"] == firms[:2]
    assert (guesses(result, "Parties")[-1], guesses(result, "Term")[-1]) == (
        "Gale Corp.; Hart LLC",
        "6 months",
    )


def test_an_archive_and_an_index_give_what_their_folder_gives(bills, tmp_path):
    table, archive = [{"file": "0.txt", "Total": 10}], shutil.make_archive(tmp_path / "bills", "zip", bills)
    expected = fill(table, bills).cells
    for documents in (archive, build_index(bills)):
        assert sorted(fill(table, documents).cells, key=lambda cell: cell["file"]) == expected


def test_a_killed_run_goes_on_where_it_stopped(bills, tmp_path, monkeypatch):
    table, output, done = [{"file": "0.txt", "Date": "2020-03-14"}], tmp_path / "out.jsonl", []
    expected, original = fill(table, bills).cells, cells.Filler._fill

    def counted(self, read):
        done.append(read.file[-5:])
        if len(done) == 5:
            raise KeyboardInterrupt
        return original(self, read)

    monkeypatch.setattr(cells, "_CHUNK_FILES", 2)
    monkeypatch.setattr(cells.Filler, "_fill", counted)
    with pytest.raises(KeyboardInterrupt):
        fill(table, bills, output=output)
    (bills / "1.txt").write_text(bill(1) + "\n")
    assert fill(table, bills, output=output).cells == expected
    assert done[5:] == ["1.txt", "4.txt", "5.txt"] and sorted(tmp_path.iterdir()) == [bills, output]


@pytest.mark.slow
def test_two_jobs_give_the_same_cells(tmp_path):
    table, bills = [{"file": "0.txt", "Total": 10}], write_bills(tmp_path / "bills", 10)
    assert fill(table, bills, jobs=2).cells == fill(table, bills).cells


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name,Total\n0.txt,10\n", "no column named file"),
        ("file\n0.txt\n", "no field to fill"),
        ("file,Total,Total\n0.txt,10,10\n", "'Total' twice"),
        ("file,Total\nother.txt,10\n", "other.txt; give their folder"),
    ],
)
def test_a_wrong_table_is_explained(cli, bills, tmp_path, text, message):
    (path := tmp_path / "t.csv").write_text(text)
    assert message in cli("fill", path, bills, "-o", path, status=2).err
    assert path.read_text() == text


@pytest.mark.slow
def test_the_readmes_table(cli, sample, tmp_path):
    leases, path = (sample / "old-leases", sample / "leases"), tmp_path / "leases.xlsx"
    cli("fill", sample / "leases.csv", *leases, "-o", path)
    rows = list(openpyxl.load_workbook(path).active.iter_rows(min_row=9, max_col=5, values_only=True))
    assert rows == [
        ("bakery.txt", "? Fenwick Bakery", "? 1850", "? 2024-03-01", "? 3700"),
        ("studio.md", "? Lantern Pottery", "? 640", "? 2025-06-15", "? Not stated"),
        ("warehouse.html", "? Marlow Freight", "? 7200", "? 2023-10-01", "? 14400"),
    ]
    readme = (Path(__file__).parents[2] / "README.md").read_text("utf-8")
    assert all(f"| {' | '.join(row)} |" in readme for row in rows)


def test_no_part_of_a_spreadsheets_error_value_is_filled_in():
    def order(number, region, total):
        return Document(f"{number}.txt", f"Order {number + 40}\nRegion: {region}\nTotal: {total}\n")

    known = [(["North", "South", "East"][n % 3], 100 + 7 * n) for n in range(6)]
    documents = [order(n, *each) for n, each in enumerate([*known, ("#N/A", "#DIV/0!")])]
    table = pd.DataFrame(
        [(f"{n}.txt", *each) for n, each in enumerate(known)], columns=["file", "Region", "Total"]
    )
    guesses = [cell["guess"] or "" for cell in fill(table, documents).cells if cell["file"] == "6.txt"]
    assert len(guesses) == 2 and not any(
        guess in ("0", "N", "A") or "/" in guess or "#" in guess for guess in guesses
    )
