import io
import json
import zlib

import pytest
from pypdf import PdfWriter
from pypdf.generic import (
    ArrayObject,
    BooleanObject,
    DictionaryObject,
    NameObject,
    NumberObject,
    StreamObject,
    TextStringObject,
)

from entityrank import InputError, build_index
from entityrank._runtime import limits
from entityrank.documents.blocks import NOTICE, written_out
from entityrank.documents.lines import PageLines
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


def pdf_object(value):
    if isinstance(value, dict) and not isinstance(value, DictionaryObject):
        return DictionaryObject({NameObject(f"/{key}"): pdf_object(each) for key, each in value.items()})
    if isinstance(value, list):
        return ArrayObject(map(pdf_object, value))
    if isinstance(value, str):
        return NameObject(value) if value.startswith("/") else TextStringObject(value)
    return NumberObject(round(value)) if isinstance(value, int | float) else value


def at(column, line, text, font="F 10"):
    return f"BT /{font} Tf {50 + 100 * column} {750 - 13 * line} Td ({text}) Tj ET "


def beside(column, line, width=90, height=14):
    """The rectangle of an annotation at this place."""
    x, y = 50 + 100 * column, 750 - 13 * line - 4
    return [x, y + 14 - height, x + width, y + 14]


def grid(*rows, top=0):
    return [(x, y, cell) for y, row in enumerate(rows, top) for x, cell in enumerate(row.split("|")) if cell]


def drawn(*pages, password=None):
    """Each page lists what is drawn, in order: (column, line, text), PDF's operators, or an annotation's dictionary.

    The fonts are F, B (bold) and C (Courier). `/Scan Do` shows lines of ink on paper, and `/Photo Do` a gradient.
    """
    writer, content, fields = PdfWriter(), io.BytesIO(), []
    fonts = {
        key: {"Type": "/Font", "Subtype": "/Type1", "BaseFont": name, "Encoding": "/WinAnsiEncoding"}
        for key, name in {"F": "/Helvetica", "B": "/Helvetica-Bold", "C": "/Courier"}.items()
    }
    pictures = {
        "Scan": _picture(writer, lambda x, y: 0 if y % 6 == 3 and x % 3 else 245),
        "Photo": _picture(writer, lambda x, y: x + y),
    }
    for items in pages:
        page, stream = writer.add_blank_page(600, 800), StreamObject()
        operators = (
            at(*each) if isinstance(each, tuple) else each for each in items if not isinstance(each, dict)
        )
        stream.set_data(" ".join(operators).encode("cp1252"))
        page.update(pdf_object({"Resources": {"Font": fonts, "XObject": pictures}}))
        page.replace_contents(stream)
        notes = [
            writer._add_object(pdf_object({"Type": "/Annot", **each}))
            for each in items
            if isinstance(each, dict)
        ]
        page.update(pdf_object({"Annots": notes}))
        fields += [each for each in notes if "/FT" in each.get_object()]
    if fields:
        writer.root_object.update(pdf_object({"AcroForm": {"Fields": fields, "DA": "(/F 10 Tf)"}}))
    if password is not None:
        writer.encrypt(password, "owner", algorithm="RC4-128")
    writer.write(content)
    return content.getvalue()


def _picture(writer, grey):
    picture = StreamObject()
    picture.set_data(zlib.compress(bytes(grey(x, y) for y in range(120) for x in range(90))))
    picture.update(pdf_object({"Subtype": "/Image", "Width": 90, "Height": 120, "Filter": "/FlateDecode"}))
    picture.update(pdf_object({"ColorSpace": "/DeviceGray", "BitsPerComponent": 8}))
    return writer._add_object(picture)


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


@pytest.fixture
def read(paragraphs):
    return lambda *pages: paragraphs(each for each in pdf_blocks(drawn(*pages)) if each.kind != NOTICE)


def test_lines_keep_their_breaks_and_boxes():
    runs = grid("The ferry was built by Ingrid Halvor-", "sen, who later sold the yard to", "her brother.")
    text, blocks = written_out(pdf_blocks(drawn([*runs, *grid("Item|Price", "Saw|$30", "Axe|$8", top=9)])))
    lines = PageLines(text, blocks)
    assert [text[line.start : line.end] for line in lines][:3] == [
        *("The ferry was built by Ingrid Halvor", "sen, who later sold the yard to", "her brother.")
    ]
    assert [line.box[:3] for line in lines][:3] == [(1, 50, 42), (1, 50, 55), (1, 50, 68)]
    price = text.index("$30")
    assert [text[slice(*side(price))] for side in (lines.left_of, lines.above, lines.below)] == [
        "Saw",
        "Price",
        "$8",
    ]


class TestTablesOverPages:
    HEADER, FIRST, SECOND = (
        "Firm|Town|Staff",
        ["Acme|Leeds|41", "Birch|York|7"],
        ["Cole|Hull|90", "Dunn|Ely|12"],
    )
    ROWS = ("Firm: Acme; Town: Leeds; Staff: 41", "Firm: Birch; Town: York; Staff: 7")
    LATER = ("Firm: Cole; Town: Hull; Staff: 90", "Firm: Dunn; Town: Ely; Staff: 12")

    @pytest.mark.parametrize(
        "second",
        [
            grid(*SECOND),
            grid(HEADER, *SECOND),
            [(x + 0.6, y, text) for x, y, text in grid(*SECOND)],
            [(0, -2, "Table 1 \\(continued\\)"), *grid(*SECOND)],
        ],
        ids=["bare", "repeated header", "facing page", "caption"],
    )
    def test_headers_carry_on(self, read, second):
        assert read(grid(self.HEADER, *self.FIRST), second)[:4] == [*self.ROWS, *self.LATER]

    def test_they_carry_on_through_a_long_report(self, read):
        rows = [
            self.HEADER,
            *(f"Firm {n:x}|{('Hull', 'Ely', 'York')[n % 3]}|{n * n % 997}" for n in range(634)),
        ]
        found = read(*(grid(*rows[start : start + 37]) for start in range(0, len(rows), 37)))
        assert found == ["Firm: {}; Town: {}; Staff: {}".format(*row.split("|")) for row in rows[1:]]

    def test_each_cell_keeps_its_page_and_row(self):
        blocks = pdf_blocks(drawn(grid(self.HEADER, *self.FIRST), *(grid(row) for row in self.SECOND)))
        assert [(each.page, each.row_number) for each in blocks if each.column_number == 3] == [
            *((1, 1), (1, 2), (2, 3), (3, 4))
        ]

    def test_another_table_has_its_own(self, read):
        other = grid("Ship|Port|Crew", "Tern|Oban|5", "Skua|Uig|6")
        assert read(grid(self.HEADER, *self.FIRST), other)[2] == "Ship: Tern; Port: Oban; Crew: 5"

    def test_a_repeated_header_of_two_columns_is_no_running_line(self, read):
        pages = [grid("Firm|Staff", f"{a}|41", f"{b}|7") for a, b in [("Acme", "Birch"), ("Cole", "Dunn")]]
        assert read(*pages)[::3] == ["Firm: Acme; Staff: 41", "Firm: Dunn; Staff: 7"]


@pytest.mark.parametrize(
    "rows",
    [
        ["Account no.|7781|Invoice no.|204", "Agent|Bo Reed|Date|5 May"],
        ["Account no.|Invoice no.", "7781|204", "Agent|Date", "Bo Reed|5 May"],
        ["Acme Ltd||Account no.|7781", "||Invoice no.|204", "Leeds||Agent|Bo Reed", "||Date|5 May"],
    ],
    ids=["beside", "above", "beside an address"],
)
@pytest.mark.parametrize("by_column", [False, True])
def test_each_value_goes_with_its_own_label(read, rows, by_column):
    found = read(sorted(grid(*rows)) if by_column else grid(*rows))
    assert found[-4:] == ["Account no.: 7781", "Invoice no.: 204", "Agent: Bo Reed", "Date: 5 May"]


def widget(name, kind, value, place, **more):
    return {"Subtype": "/Widget", "T": name, "FT": kind, "V": value, "Rect": place, **more}


def check_box(name, is_ticked, place):
    state = "/Yes" if is_ticked else "/Off"
    return widget(name, "/Btn", state, place, AS=state, AP={"N": {"Yes": {}, "Off": {}}})


class TestWhatWasFilledIn:
    def test_fields_go_with_their_labels(self, read):
        page = [
            *grid("Tenant|______________", "Branch", "Password", "Pet", "Spare"),
            widget("a", "/Tx", "Zoë Penhale", beside(1, 0)),
            widget("b", "/Ch", "e", beside(1, 1), Opt=[["w", "Westby"], ["e", "Eastholm"]], Ff=1 << 17),
            widget("c", "/Tx", "secret", beside(1, 2), Ff=1 << 13),
            widget("d", "/Tx", "hidden", beside(1, 3), F=2),
            widget("e", "/Tx", "", beside(1, 4)),
        ]
        assert read(page) == ["Tenant: Zoë Penhale", "Branch: Eastholm", "Password", "Pet", "Spare"]

    def test_a_label_may_stand_above_its_field(self, read):
        fields = [widget("a", "/Tx", "Orla", beside(0, 1.2)), widget("b", "/Tx", "Cork", beside(2, 1.2))]
        assert read([*grid("Forename||Town"), *fields]) == ["Forename: Orla; Town: Cork"]

    def test_a_field_may_fill_a_gap_in_a_sentence(self, read):
        page = [
            (0, 0, "The yard is let to"),
            (1.8, 0, "for a year."),
            widget("a", "/Tx", "Orla", beside(0.8, 0, 97)),
        ]
        assert read(page) == ["The yard is let to Orla for a year."]

    def test_the_ticked_box_is_the_choice(self, read):
        boxes = [check_box("a", False, beside(0.85, 0, 10)), check_box("b", True, beside(1.85, 0, 10))]
        assert read([*grid("Pay by:|Cheque|Card"), *boxes]) == ["Pay by: Card", "☐ Cheque"]

    def test_so_it_is_in_a_column_of_boxes(self, read):
        boxes = [check_box(f"box {n}", n == 1, beside(0.85, n, 10)) for n in range(3)]
        assert read([*grid("Pay by:|Cheque", "|Card", "|Cash"), *boxes]) == [
            "Pay by: Card",
            "☐ Cheque ☐ Cash",
        ]

    def test_text_typed_on_the_page_is_read_but_no_comment(self, read):
        notes = [
            {"Subtype": kind, "Contents": kind[1:], "Rect": beside(1, 0)} for kind in ("/FreeText", "/Text")
        ]
        assert read([(0, 0, "Signed by:"), *notes]) == ["Signed by: FreeText"]


def test_a_dynamic_form_is_refused_with_its_cause():
    writer = PdfWriter(clone_from=io.BytesIO(drawn(grid("Please wait..."))))
    writer.root_object.update(pdf_object({"AcroForm": {"XFA": []}}))
    writer.root_object[NameObject("/NeedsRendering")] = BooleanObject(True)
    writer.write(content := io.BytesIO())
    with pytest.raises(InputError, match="XFA"):
        list(pdf_blocks(content.getvalue()))


class TestStrikeOuts:
    LINE = at(0, 0, "The rent is $910 $1,265 now.", "C 10")  # each character is 6 points wide

    @pytest.mark.parametrize(
        "mark",
        [
            {
                "Subtype": "/StrikeOut",
                "Rect": [0, 0, 600, 800],
                "QuadPoints": [122, 759, 146, 759, 122, 747, 146, 747],
            },
            {"Subtype": "/StrikeOut", "Rect": [122, 747, 146, 759]},
            {"Subtype": "/Line", "Rect": [110, 740, 160, 765], "L": [122, 753, 146, 753]},
            "122 753 m 146 753 l S",
            "122 752.5 24 0.6 re f",
            "q 2 0 0 2 0 0 cm 61 376.5 m 73 376.5 l 10 10 m 90 10 l S Q",
        ],
    )
    def test_struck_words_are_left_out(self, read, mark):
        assert read([self.LINE, mark]) == ["The rent is $1,265 now."]

    def test_so_is_part_of_a_word(self, read):
        assert read([at(0, 0, "Pay $910$1,265.", "C 10"), "74 753 m 98 753 l S"]) == ["Pay $1,265."]

    @pytest.mark.parametrize(
        "mark",
        ["122 748.5 m 146 748.5 l S", "122 759 m 146 759 l S", "20 753 m 580 753 l S", "122 747 24 12 re S"],
        ids=["underline", "rule above", "gridline", "frame"],
    )
    def test_other_lines_strike_nothing(self, read, mark):
        assert read([self.LINE, mark]) == ["The rent is $910 $1,265 now."]


@pytest.mark.parametrize("size", [6, 9, 10])
@pytest.mark.parametrize(
    ("before", "raised", "after", "expected"),
    [
        ("Pay $500", "1", " now", "Pay $500 now"),
        ("Pay $500", "2,3", ".", "Pay $500."),
        ("Ask Falk", "a", " now", "Ask Falk now"),
        ("Pay $19", "99", " each", "Pay $19.99 each"),
        ("Let 40 m", "2", ", or so", "Let 40 m², or so"),
        ("Pay 4", "1", "/2 percent", "Pay 4 1/2 percent"),
        ("On the 1", "st", " of May", "On the 1st of May"),
    ],
)
def test_a_raised_mark_is_dropped_and_a_raised_figure_kept(read, size, before, raised, after, expected):
    line = (
        f"BT 50 700 Td /F 10 Tf ({before}) Tj /F {size} Tf 4 Ts ({raised}) Tj /F 10 Tf 0 Ts ({after}) Tj ET"
    )
    assert read([line]) == [expected]


@pytest.mark.parametrize(
    ("shown", "expected"),
    [
        ("(Ren´) 600 (ee)", "Renée"),
        ("(Mu) 600 (¨ller)", "Müller"),
        ("(Fran¸) 600 (cois)", "François"),
        ("(´) 600 (Emile)", "Émile"),
        ("(O´Neil `x` ~5)", "O´Neil `x` ~5"),
    ],
)
def test_an_accent_drawn_over_a_letter_joins_it(read, shown, expected):
    assert read([f"BT /C 10 Tf 50 700 Td [(Ask ) {shown} ( now.)] TJ ET"]) == [f"Ask {expected} now."]


@pytest.mark.parametrize("order", [list, lambda runs: sorted(runs, key=lambda run: round(run[1]))])
@pytest.mark.parametrize("shift", [0.003, 0.012])
def test_overprinted_text_is_read_once(read, order, shift):
    once = grid(*LEFT, *RIGHT, "It is so, so it is.", "All will be well.")
    assert read(order([*once, *((x + shift, y + shift, text) for x, y, text in once)])) == read(once)


class TestNumbersInTheMargin:
    @pytest.mark.parametrize("margin", [-0.3, 3])
    @pytest.mark.parametrize(("first", "step"), [(1, 1), (98, 1), (5, 5)])
    def test_those_of_lines_are_left_out(self, read, margin, first, step):
        lines = grid(*(f"and the ferry sailed on past buoy {letter} in the" for letter in "abcdefghijklmno"))
        numbers = [(margin, y, first + n * step) for n, y in enumerate(range(step - 1, 15, step))]
        assert read(sorted([*lines, *numbers], key=lambda run: run[1::-1])) == read(lines)

    def test_so_are_those_of_a_transcript(self, read):
        lines = [(0, 2 * n, f"{'QA'[n % 2]}. It was so.") for n in range(18)]
        assert read([*((-0.3, 2 * n, n + 1) for n in range(25)), *lines]) == read(lines)

    def test_those_of_rows_and_clauses_stay(self, read):
        assert read(grid("Rank|Name", "1|Ada", "2|Bo", "3|Cy"))[-1] == "Rank: 3; Name: Cy"
        assert read(grid("1|The rent is due monthly.", "2|No pets are kept.", "3|No smoking."))[1].startswith(
            "2"
        )


class TestScans:
    SCAN, PHOTO = (f"q 600 0 0 800 0 0 cm /{name} Do Q" for name in ("Scan", "Photo"))

    @pytest.mark.parametrize(
        ("page", "kept"),
        [
            ([SCAN], []),
            ([SCAN, (3, 55, "Made by PocketLens")], []),
            ([SCAN, (2, 25, "RECEIVED 4 MAY")], []),
            (["q 200 0 0 300 90 400 cm /Scan Do Q", (2, 55, "Page 2")], []),
            (
                [
                    SCAN,
                    (0, -2, "Case 17"),
                    {"Subtype": "/FreeText", "Contents": "Paid.", "Rect": beside(1, 9)},
                ],
                ["Paid."],
            ),
        ],
        ids=["bare", "stamp at the foot", "stamp in the middle", "receipt", "typed on"],
    )
    def test_a_scan_is_named_and_its_stamp_is_no_text(self, page, kept):
        blocks = list(pdf_blocks(drawn(grid("Ada sold it."), page, [], page)))
        assert [each.page for each in blocks if each.kind == NOTICE] == [2, 4]
        assert {each.text for each in blocks if each.kind != NOTICE} == {"Ada sold it.", *kept}

    @pytest.mark.parametrize(
        "page",
        [[PHOTO], [SCAN, "3 Tr"], ["q 200 0 0 100 90 600 cm /Scan Do Q"]],
        ids=["a cover's photograph", "after OCR", "a figure"],
    )
    def test_other_text_with_a_picture_is_read(self, page):
        assert [each.text for each in pdf_blocks(drawn([*page, (1, 25, "Annual report")]))] == [
            "Annual report"
        ]

    def test_a_stamped_scan_is_refused_like_any_other(self):
        with pytest.raises(InputError, match="OCR"):
            list(pdf_blocks(drawn([self.SCAN, (3, 55, "Made by PocketLens")])))

    def test_ask_names_the_pages_and_never_answers_with_the_stamp(self, cli, tmp_path):
        scan = [self.SCAN, (3, 55, "Scanned with PocketLens")]
        (path := tmp_path / "a.pdf").write_bytes(
            drawn(grid("The lease was signed in May."), scan, scan, scan)
        )
        reply = json.loads(cli("ask", "What was the lease scanned with?", path, "--json").out)
        assert [each["pages"] for each in reply["unreadable"]] == [[2, 3, 4]]
        assert "PocketLens" not in json.dumps(reply)


def test_ask_quotes_a_later_page_of_a_table_with_its_headers(cli, tmp_path):
    pages = grid("Firm|Town|Staff", "Acme|Leeds|41", "Birch|York|7"), grid("Cole|Hull|90", "Dunn|Ely|12")
    (path := tmp_path / "a.pdf").write_bytes(drawn(*pages))
    best = json.loads(cli("ask", "How many staff does Dunn have?", path, "--json").out)["ranking"][0]
    assert (best["candidate"], best["evidence"], best["page"]) == (
        "12",
        "Firm: Dunn; Town: Ely; Staff: 12",
        2,
    )
