import io

import pytest
from pypdf import PdfWriter
from pypdf.generic import DictionaryObject, NameObject, StreamObject

from entityrank import InputError, build_index
from entityrank._runtime import limits
from entityrank.documents.pdf import pdf_blocks
from entityrank.qa.layout import Layout

LEFT = [
    "Skerry Air was founded in 1987",
    "by Moira Tennant, who sold her",
    "boat to pay for its first plane.",
]
RIGHT = [
    "A rival bid from Norvik Holdings",
    "was withdrawn last week, and the",
    "board must still approve the sale.",
]


def drawn(*pages, password=None):
    """A PDF whose pages are lists of (column, line, text), in the order of drawing."""
    writer, content = PdfWriter(), io.BytesIO()

    def named(**entries):
        return DictionaryObject({NameObject(f"/{key}"): value for key, value in entries.items()})

    font = named(Type=NameObject("/Font"), Subtype=NameObject("/Type1"), BaseFont=NameObject("/Helvetica"))
    for texts in pages:
        page, stream = writer.add_blank_page(600, 800), StreamObject()
        stream.set_data(
            "".join(
                f"BT /F 10 Tf {50 + 100 * x} {750 - 13 * y} Td ({t}) Tj ET " for x, y, t in texts
            ).encode()
        )
        page.update(named(Resources=named(Font=named(F=font))))
        page.replace_contents(stream)
    if password is not None:
        writer.encrypt(password, "owner", algorithm="RC4-128")
    writer.write(content)
    return content.getvalue()


def grid(*rows):
    return [(x, y, cell) for y, row in enumerate(rows) for x, cell in enumerate(row.split("|")) if cell]


@pytest.mark.parametrize("order", [lambda run: run[:2], lambda run: run[1::-1]], ids=["by column", "by row"])
class TestInEitherOrderOfDrawing:
    def test_columns_are_read_in_turn(self, paragraphs, order):
        runs = grid(*(f"{left}||{right}" for left, right in zip(LEFT, RIGHT, strict=True)))
        assert paragraphs(pdf_blocks(drawn(sorted(runs, key=order)))) == [" ".join(LEFT), " ".join(RIGHT)]

    def test_a_table_is_read_by_rows(self, paragraphs, order):
        runs = grid("|2023|2024", "Tea . . . . . .|1,200|900", "Coffee and|7|8", "cocoa")
        assert paragraphs(pdf_blocks(drawn(sorted(runs, key=order)))) == [
            *("Tea; 2023: 1,200; 2024: 900", "Coffee and cocoa; 2023: 7; 2024: 8")
        ]


def test_a_sentence_runs_on_past_footers_and_cites_its_page(tmp_path):
    bodies = ["The board met, and the terminal was designed by", "Ingrid Halvorsen.", "It was approved."]
    pages = [
        [(0, 0, "Harbour Trust"), (0, 4, body), (2, 50, f"Minutes, page {n}")]
        for n, body in enumerate(bodies, 7)
    ]
    (path := tmp_path / "a.pdf").write_bytes(drawn(*pages))
    layout = Layout(build_index(path).passage(0))
    assert layout.text.split("\n\n") == ["Harbour Trust", "Minutes, page 7", " ".join(bodies[:2]), bodies[2]]
    assert [layout.place(layout.text.index(word)).page for word in ("designed", "Ingrid", "approved")] == [
        1,
        2,
        3,
    ]


def test_broken_words_are_mended_and_real_hyphens_kept(paragraphs):
    runs = grid(
        "The ferry was built by Ingrid Halvor-", "sen, and it is able to carry twenty-", "four trucks."
    )
    assert paragraphs(pdf_blocks(drawn(runs))) == [
        "The ferry was built by Ingrid Halvorsen, and it is able to carry twenty-four trucks."
    ]


def test_only_a_password_that_is_needed_or_a_scan_stops_the_reading(paragraphs):
    assert paragraphs(pdf_blocks(drawn(grid("Ada sold it."), password=""))) == ["Ada sold it."]
    with pytest.raises(InputError, match="needs a password"):
        list(pdf_blocks(drawn(grid("Ada sold it."), password="secret")))
    with pytest.raises(InputError, match="OCR"):
        list(pdf_blocks(drawn([])))


def test_a_scanned_page_among_others_is_named(tmp_path, caplog):
    from PIL import Image

    Image.new("1", (9, 9)).save(scan := io.BytesIO(), "PDF")
    writer = PdfWriter(io.BytesIO(drawn(grid("Ada sold it."), [])))
    writer.append(scan)
    writer.write(path := tmp_path / "a.pdf")
    assert build_index(path).passage(0).text == "Ada sold it."
    assert "a.pdf, page 3: only pictures" in caplog.text


def test_a_stream_that_unpacks_past_the_limit_is_refused(tmp_path, monkeypatch):
    writer = PdfWriter(io.BytesIO(drawn(grid("Ada sold it. " * 99))))
    writer.pages[0].compress_content_streams()
    writer.write(path := tmp_path / "a.pdf")
    monkeypatch.setattr(limits, "MOST_MARKUP_BYTES", 1000)
    with pytest.raises(InputError, match="over the limit"):
        build_index(path)


def test_blocks_and_tables_one_above_another_stay_apart(paragraphs):
    runs = grid("Acme Ltd|||Number: 41", "Leeds|||Due: May", "", "Item|Count|Price", "Saw|1|$30", "Axe|2|$8")
    assert paragraphs(pdf_blocks(drawn(runs))) == [
        *("Acme Ltd", "Leeds", "Number: 41", "Due: May"),
        *("Item: Saw; Count: 1; Price: $30", "Item: Axe; Count: 2; Price: $8"),
    ]
