"""Tables and forms, from a grid to the evidence of an answer."""

import pytest

from entityrank import Example, InputError, ask
from entityrank.documents.blocks import Block, written_out
from entityrank.documents.grid import Cell
from entityrank.documents.lines import PageLines
from entityrank.documents.tables import table_blocks
from entityrank.text.structure import Structure
from entityrank.text.tokens import tokenize_passage


def blocks_of(*rows):
    return table_blocks({n: Cell(text) for n, text in enumerate(row.split("|")) if text} for row in rows)


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (["Account no.|7781|Invoice no.|204"], ["Account no.: 7781", "Invoice no.: 204"]),
        (
            ["Acme|Order date|1 May", "Leeds|Due date|9 May"],
            ["Acme", "Leeds", "Order date: 1 May", "Due date: 9 May"],
        ),
        (
            ["Terms|Agent", "Net 30|Bo", "Date|PO #", "1 May|88"],
            ["Terms: Net 30", "Agent: Bo", "Date: 1 May", "PO #: 88"],
        ),
        (["Invoice no.\n204|Date: 1 May"], ["Invoice no.: 204", "Date: 1 May"]),
        (["Bill to|Ship to", "Orla|Yard 9", "Cork|Cobh"], ["Bill to: Orla Cork", "Ship to: Yard 9 Cobh"]),
        (
            ["Order no.|7|Date|1 May", "", "Item|Qty|Price", "Saw|1|$30", "|Total|$30"],
            ["Order no.: 7", "Date: 1 May", "Item: Saw; Qty: 1; Price: $30", "Total: $30"],
        ),
    ],
    ids=["beside", "beside an address", "above", "within a cell", "addresses", "above a table"],
)
def test_each_value_goes_with_its_own_label(paragraphs, rows, expected):
    assert paragraphs(blocks_of(*rows)) == expected


@pytest.mark.parametrize(
    ("rows", "last"),
    [
        (["Name|Date", "Ada|1 May", "Bo|2 May"], "Name: Bo; Date: 2 May"),
        (["Account|Balance", "Sales tax|5", "Total|7"], "Account: Total; Balance: 7"),
        (["|2023|2024", "Opening balance|5|6", "Closing balance|7|8"], "Closing balance; 2023: 7; 2024: 8"),
        (["|2023", "Opening balance|5", "Closing balance|7"], "Closing balance; 2023: 7"),
        (["Name|Date", "Ada|1 May", "", "Bo|2 May"], "Name: Bo; Date: 2 May"),
        (["Ann|Bo|Cy", "a|b|c", "d|e|f", "g|h|i", "j|k|l", "1|2|3"], "Ann: 1; Bo: 2; Cy: 3"),
        (["|Ada", "|Bo", "|0.01"], "0.01"),
    ],
)
def test_a_table_is_no_form(paragraphs, rows, last):
    assert paragraphs(blocks_of(*rows))[-1] == last


def test_a_long_table_is_read_as_a_stream():
    rows = iter(
        [{0: Cell("Name"), 2: Cell("Age")}, *({0: Cell("Ada"), 2: Cell(f"{n}.5")} for n in range(3000))]
    )
    blocks = table_blocks(rows)
    first = next(blocks)
    assert rows.__length_hint__() > 1500
    ages = [(each.text, each.column, each.row_number, each.column_number) for each in (first, *blocks)][1::2]
    assert ages == [(f"{n}.5", "Age", n + 1, 3) for n in range(3000)]


def test_a_cell_knows_its_lines_and_neighbours():
    text, blocks = written_out(blocks_of("Name|Street|Staff", "Acme|Unit 4\nMill Road|5", "Birch|Quay|6"))
    lines, road = PageLines(text, blocks), text.index("Mill Road")
    found = (
        lines.left_of(road),
        lines.above(road),
        lines.above(road - 2),
        lines.below(road),
        lines.right_of(road + 9),
    )
    assert [text[slice(*span)] for span in found] == ["Acme", "Unit 4", "Street", "Quay", "5"]


@pytest.mark.parametrize(
    "rows",
    [
        ["Name|Age|Town", "Ada|36|Leeds", "Bo|41|York"],
        ["|2020|2021", "Sales|$5|$7"],
        ["Rent|$5|$6"],
        ["Date: 1 May|No: 4"],
    ],
)
def test_cells_have_the_roles_that_their_text_would_have(rows):
    """The shipped model learnt from the text alone."""
    text, blocks = written_out(blocks_of(*rows))
    given, told = (Structure(text, tokenize_passage(text, False, "en"), each) for each in (blocks, ()))
    assert {name: each.tolist() for name, each in vars(given).items()} == {
        name: each.tolist() for name, each in vars(told).items()
    }


@pytest.mark.parametrize(
    ("question", "answer"),
    [("What is the address of Alder?", "Unit 4; Mill Road"), ("Who is Alder's contact?", "Bo Reed")],
)
def test_a_cell_is_whole_and_its_evidence_is_its_row(tmp_path, question, answer):
    rows = [
        "Firm|Address|Rate|Contact",
        "-|-|-|-",
        "Alder|Unit 4; Mill Road|4% p.a. Fixed.|Bo Reed",
        "Elm|Quay|5%|Cy Poe",
    ]
    (path := tmp_path / "a.md").write_text("".join(f"|{row}|\n" for row in rows))
    found = ask(question, path).ranking[0]
    assert found.candidate == answer
    assert found.evidence == "Firm: Alder; Address: Unit 4; Mill Road; Rate: 4% p.a. Fixed.; Contact: Bo Reed"


def test_an_example_refuses_the_blocks_of_another_passage():
    with pytest.raises(InputError, match="not those of this passage"):
        Example("Bo left.", "Who left?", blocks=[Block("Ada", end=3)])
