import io
import zipfile

import pptx
import pytest
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from entityrank import ask
from entityrank.documents.blocks import written_out
from entityrank.documents.office.slides import pptx_blocks

INCH = 914_400


@pytest.fixture
def deck():
    made = pptx.Presentation()
    made.slides.add_slide(made.slide_layouts[6])
    return made


def saved(deck):
    deck.save(content := io.BytesIO())
    return content.getvalue()


def add_boxes(shapes, *rows, top=1):
    """Each row's boxes are parted by bars."""
    boxes = []
    for number, row in enumerate(rows):
        for column, text in enumerate(row.split("|")):
            boxes.append(
                shapes.add_textbox(
                    column * 3 * INCH, (top + number) * INCH + column * 9000, 2 * INCH, INCH // 2
                )
            )
            boxes[-1].text_frame.text = text
    return boxes


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (["Basic|Premium", "$15|$42"], ["Basic: $15", "Premium: $42"]),
        (["$15|$42", "Basic|Premium"], ["Basic: $15", "Premium: $42"]),
        (["Basic|$15", "Premium|$42"], ["Basic: $15", "Premium: $42"]),
        (["Owner:|Ada", "Sponsor:|Bo"], ["Owner: Ada", "Sponsor: Bo"]),
        (
            ["|Day|Night", "Hall|$1|$2", "Yard|$3|$4"],
            ["Hall; Day: $1; Night: $2", "Yard; Day: $3; Night: $4"],
        ),
        (["North|South", "Ada runs it.|Bo runs it."], ["North", "Ada runs it.", "South", "Bo runs it."]),
    ],
)
def test_boxes_side_by_side_keep_each_value_with_its_label(deck, paragraphs, rows, expected):
    add_boxes(deck.slides[0].shapes, *rows)
    assert paragraphs(pptx_blocks(saved(deck))) == expected


def test_a_column_has_its_top_box_as_a_heading(deck):
    shapes = deck.slides[0].shapes
    shapes.add_textbox(0, 0, 9 * INCH, INCH // 2).text_frame.text = "We have two plans."
    add_boxes(shapes.add_group_shape().shapes, "Basic|Premium", "It costs $15.|It costs $42.")
    last = written_out(pptx_blocks(saved(deck))).blocks[-1]
    assert (last.text, last.headings) == ("It costs $42.", ("Premium",))


def test_what_is_not_shown_is_not_read(deck, read):
    shapes = deck.slides[0].shapes
    add_boxes((group := shapes.add_group_shape()).shapes, "Ann pays.")
    hidden, shown = add_boxes(shapes, "Eve pays.", "Bo pays ", top=2)
    add_boxes(shapes, "Max pays.", top=-3)
    for each in (group, hidden):
        each.element.xpath(".//p:cNvPr")[0].set("hidden", "1")
    for text, look in [
        ("$9", {"strike": "sngStrike"}),
        ("$500", {}),
        ("1", {"baseline": "30000"}),
        (".", {}),
    ]:
        (run := shown.text_frame.paragraphs[0].add_run()).text = text
        run.font._element.attrib.update(look)
    assert read("a.pptx", saved(deck)) == ["Bo pays $500."]


def test_a_chart_gives_its_figures_and_a_strict_deck_the_same(deck, read, zipped):
    data = CategoryChartData(number_format="0%")
    data.categories = ["Oslo", "Rome"]
    data.add_series("Share", [0.28, 0.72])
    deck.slides[0].shapes.add_chart(XL_CHART_TYPE.PIE, 0, 0, INCH, INCH, data)
    assert read("a.pptx", saved(deck)) == ["Oslo; Share: 28%", "Rome; Share: 72%"]
    with zipfile.ZipFile(io.BytesIO(saved(deck))) as usual:
        members = {name: usual.read(name) for name in usual.namelist()}
    strict = {
        name: each.replace(b"schemas.openxmlformats.org", b"purl.oclc.org/ooxml")
        for name, each in members.items()
    }
    assert read("b.pptx", zipped(strict)) == read("a.pptx", saved(deck))


def test_slides_are_cited_by_number(read, tmp_path):
    deck = pptx.Presentation()
    for title, body in (
        ("Draft", "Ann Lee sold the mill."),
        ("Sales", "Bob Roe sold the mill.\nIt was old."),
    ):
        slide = deck.slides.add_slide(deck.slide_layouts[1])
        slide.shapes.title.text, slide.placeholders[1].text = title, body
    deck.slides[0].element.set("show", "0")
    table = slide.shapes.add_table(2, 2, 0, 6_000_000, 10**6, 10**5).table
    for cell, text in zip(table.iter_cells(), ["Name", "Role", "Cy", "Clerk"], strict=True):
        cell.text = text
    slide.notes_slide.notes_text_frame.text = "Pause here."
    deck.save(content := io.BytesIO())
    assert read("a.pptx", content.getvalue()) == [
        "Sales",
        "Bob Roe sold the mill.",
        "It was old.",
        "Name: Cy; Role: Clerk",
        "Pause here.",
    ]
    best = ask("___ sold the mill", tmp_path / "a.pptx").ranking[0]
    assert (best.candidate, best.slide, best.headings) == ("Bob Roe", 2, ("Sales",))
