import pytest

from entityrank import InputError, build_index, read_documents
from entityrank.documents.blocks import written_out
from entityrank.documents.web.html import html_blocks
from entityrank.documents.web.markdown import markdown_blocks


def table(*rows):
    return "<table>" + "".join("<tr>" + "".join(f"<td>{cell}" for cell in row.split("|")) for row in rows)


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        (
            "<table><tr><th>Name<th>Team<tr><td rowspan=2>Ada<td>Red<tr><td>Blue</table>",
            ["Name: Ada; Team: Red", "Name: Ada; Team: Blue"],
        ),
        (
            "<table><tr><td><td colspan=6>Year ended<tr><td><td colspan=3>2024<td colspan=3>2023"
            "<tr><td>Loss<td>$<td>(279<td>)<td>$<td>158<td><tr><td>Margin<td><td>17<td>%<td><td>9<td>%",
            [
                "Loss; Year ended 2024: $(279); Year ended 2023: $158",
                "Margin; Year ended 2024: 17%; Year ended 2023: 9%",
            ],
        ),
        (
            table("|First half||Second half|", "|Sales|Costs|Sales|Costs", "Tea|1|2|3|4"),
            ["Tea; First half Sales: 1; First half Costs: 2; Second half Sales: 3; Second half Costs: 4"],
        ),
        (
            table("<p>Chair</p>|<p>Cy Young</p><p>of Leeds</p>", "Staff|40"),
            ["Chair: Cy Young of Leeds", "Staff: 40"],
        ),
        (table("|2006", "Pay<p>Tax|€<p>900<p>80"), ["Pay; 2006: 900", "Tax; 2006: 80"]),
        (table("Name:|Ada|Date:|3 May"), ["Name: Ada", "Date: 3 May"]),
        (
            table("Delaware|52-15", "(State of birth)|(Tax number)"),
            ["(State of birth): Delaware; (Tax number): 52-15"],
        ),
        (
            table("Printed|3 May", "Who|Pay|Town", "Cy|9|Oslo"),
            ["Printed: 3 May", "Who: Cy; Pay: 9; Town: Oslo"],
        ),
        (table("Pay|Town", "9|Oslo", "8|Rome"), ["Pay: Town", "Pay: 9; Town: Oslo", "Pay: 8; Town: Rome"]),
        (table("•|Pay the rent"), ["Pay the rent"]),
        (table("<h1>News</h1><p>One.</p><p>Two.</p>"), ["News", "One.", "Two."]),
        ("<dl><dt>Scribe</dt> <dd>Ada</dd></dl>", ["Scribe: Ada"]),
        ("<p>It is 5 km<sup>2</sup>, or $1,200<sup>3</sup>.<sup>[4]</sup>", ["It is 5 km², or $1,200."]),
        ("<p>Ada<br>Bo<p>It was made by<br>Cy", ["Ada", "Bo", "It was made by Cy"]),
    ],
)
def test_tables_and_lines_keep_their_meaning(paragraphs, html, expected):
    assert paragraphs(html_blocks(html)) == expected


def test_a_cell_knows_its_labels_and_headings():
    html = "<h1>Report</h1><h2>Old</h2><h2>Income</h2><p>In millions</p>" + table("|2024", "Sales:|", "Tea|5")
    cell = written_out(html_blocks(html)).blocks[-1]
    assert (cell.text, cell.row, cell.column) == ("5", "Tea", "2024")
    assert cell.headings == ("Report", "Income", "In millions", "Sales:")


@pytest.mark.parametrize(
    "unseen",
    [
        *("<del>Ann</del>", "<s>Ann</s>", "<span hidden>Ann</span>", "<script>Ann</script>", "<!--Ann-->"),
        *("<i style='DISPLAY: none'>Ann</i>", "<i style='text-decoration:line-through'>Ann</i>"),
        "<style>@media print {.new {display: none}} .old {display: none}</style><i class=old>Ann</i>",
    ],
)
def test_what_is_not_seen_is_not_read(paragraphs, unseen):
    assert paragraphs(html_blocks(f"<p>Signed by {unseen}<i class=new>Bob</i>.")) == ["Signed by Bob."]


def test_a_page_is_decoded_as_it_declares(tmp_path):
    (path := tmp_path / "a.html").write_bytes(
        '<meta charset="iso-8859-2"><p>Paweł Żółtak'.encode("iso-8859-2")
    )
    assert next(read_documents(path)).text == "Paweł Żółtak"


def test_navigation_ranks_below_the_article(tmp_path):
    article = "The old ferry to the island was sold in May."
    (path := tmp_path / "a.html").write_text(f"<div class=site-menu>Ferry times</div><p>{article}")
    assert [hit.passage.text.strip() for hit in build_index(path).search("ferry")] == [article, "Ferry times"]
    assert next(read_documents(path)).text == article


def test_spans_and_nesting_have_limits():
    with pytest.raises(InputError, match="nest over the limit"):
        list(html_blocks("<div>" * 30_000))
    with pytest.raises(InputError, match="over the limit"):
        list(html_blocks("<table><tr>" + "<td rowspan=0 colspan=1000>x" * 9 + "<tr>" * 3000))


def test_markdown_has_lines_and_front_matter():
    source = "---\nowner: Ada\n---\n# Rent\n\n- Flats\n  - It is ~~$9~~ $12\n\n| A | B |\n|-|-|\n| x | y |\n"
    blocks = {block.text: block for block in written_out(markdown_blocks(source)).blocks}
    assert [(text, block.line) for text, block in blocks.items()] == [
        *[("Ada", 2), ("Rent", 4), ("Flats", 6), ("It is $12", 7), ("x", 11), ("y", 11)]
    ]
    assert (blocks["Ada"].row, blocks["It is $12"].headings, blocks["y"].column) == (
        "owner",
        ("Rent", "Flats"),
        "B",
    )


@pytest.mark.parametrize(
    ("sheet", "is_shown"),
    [
        *[("p > i.a[lang]:not(.c) {display: none}", False), ("/* } */ .c, #x {visibility: hidden}", False)],
        *[
            ("#x {display: inline} .a.b {display: none}", True),
            (".a {display: none} .b {display: inline}", True),
        ],
        *[("#x {display: inline} i {display: none !important}", False), (".a {font-size: 0}", False)],
        *[("@media screen and (min-width: 40em) {.a {display: none}}", False)],
        *[
            ("@media (max-width: 600px) {.a {display: none}}", True),
            (".a::after, .a:hover {display: none}", True),
        ],
        *[(".a {text-decoration: line-through} p .a {text-decoration-line: none}", True)],
        *[
            ("p {visibility: hidden} i, b {visibility: visible}", True),
            (":nonsense {} .a {display: none", False),
        ],
        *[("@import 'a.css'; body {display: none}", True), (r".w\:1 {display: none}", False)],
    ],
)
def test_the_cascade_decides_what_is_shown(paragraphs, sheet, is_shown):
    page = f"<style>{sheet}</style><p><b>Bo</b> <i id=x lang=en class='a b w:1'>Ann</i>"
    assert ("Ann" in paragraphs(html_blocks(page))[0]) == is_shown


@pytest.mark.parametrize("style", ["text-decoration: line-through", "visibility: hidden"])
def test_a_withdrawn_cell_keeps_its_place(paragraphs, style):
    html = f"<table><tr><th>Room<th>Day<th>Night<tr><td>Hall<td style='{style}'>$1<td>$2"
    html += f"<tr style='{style}'><td>Yard<td>$3"
    assert paragraphs(html_blocks(html)) == ["Room: Hall; Night: $2"]


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        *[("$500<sup>1,2</sup>, due", "$500, due"), ("$500<sup>a</sup>", "$500"), ("$10<sup>2</sup>", "$10")],
        *[("$19<sup>99</sup>", "$19.99"), ("$19.<sup>99</sup>", "$19.99"), ("$500<sup>12</sup>", "$500¹²")],
        *[("$500<sup><a href=#n>99</a></sup>", "$500"), ("5<sup>th</sup> of H<sub>2</sub>O", "5th of H2O")],
        *[("4<sup>1</sup>⁄<sub>2</sub>", "4 1⁄2"), ("4<sup>1/2</sup>", "4 1/2"), ("2<sup>32</sup>", "2³²")],
        *[("3×10<sup>−4</sup>", "3×10⁻⁴"), ("<sup>1</sup>500 units", "500 units"), ("<sup>12</sup>", "12")],
        ("$5<span style='position: relative; top: -3pt; font-size: 6pt'>1</span>", "$5"),
        ("<math><mn>4</mn><mfrac><mn>1</mn><mn>2</mn></mfrac></math>", "4 1/2"),
        ("<span style='display: flex'><i>2</i><i>15</i></span>", "2 15"),
    ],
)
def test_no_number_gains_or_loses_a_digit(paragraphs, html, expected):
    assert paragraphs(html_blocks(html)) == [expected]


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        (
            "<label>Name *</label> <input value=Ada><label>Town</label><input value=Oslo>",
            ["Name: Ada", "Town: Oslo"],
        ),
        ("Key: <input type=password value=a><input type=hidden value=b><input placeholder=c>", ["Key:"]),
        ("<label>Note</label><textarea>Call Bo.</textarea>", ["Note: Call Bo."]),
        ("By: <select><option value=''>Choose<option>Cash</select>", ["By:"]),
        (
            "By: <select multiple><option selected>Cash<option>Card<option selected>Post</select>",
            ["By: Cash, Post"],
        ),
        ("<p>By:<p><input type=radio> Cash<br><input type=radio checked> Card", ["By: Card"]),
        ("By: Cash <input type=radio checked> Card <input type=radio>", ["By: Cash"]),
        (
            "By: <i role=radio aria-checked=false>Cash</i><i role=radio aria-checked=true>Card</i>",
            ["By: Card"],
        ),
        ("Size: ☐ Small ☒ Large Colour: ☒ Red ☐ Blue ☐ Other: ___", ["Size: Large Colour: Red"]),
        ("Paid? Yes ☐ No ☒ Sent? Yes ☒ No ☐", ["Paid? No Sent? Yes"]),
        ("It is ☐ owned or ☒ rented. Bo agrees.", ["It is rented. Bo agrees."]),
        ("By: ☐ Cash ☐ Card", ["By: ☐ Cash ☐ Card"]),
        ("<p>To do:<p>☒ Call Bo<p>☐ Pay Cy", ["To do:", "☒ Call Bo", "☐ Pay Cy"]),
        (table("Method|☐ Cash|☒ Card"), ["Method: Card"]),
        (table("Method|☐|Cash|☒|Card"), ["Method: Card"]),
        (table("Method|<p>☐ Cash<p>☒ Card"), ["Method: Card"]),
        ("<p>Method:</p>" + table("☐|Cash", "☒|Card"), ["Method: Card"]),
        (
            "<ol type=a start=2><li><p>One<li value=9>Two<li hidden>Old<li>Three</ol>",
            ["b. One", "i. Two", "j. Three"],
        ),
        (
            "<ol reversed><li>One<li>Two</ol><ol style='list-style: none'><li>Three",
            ["2. One", "1. Two", "Three"],
        ),
    ],
)
def test_forms_and_lists_are_read_as_they_are_shown(read, html, expected):
    assert read("a.html", html.encode()) == expected


def test_an_option_that_is_not_ticked_can_still_be_searched_for(paragraphs):
    assert paragraphs(html_blocks("<p>By: ☐ Cash ☒ Card<p>Signed.")) == ["By: Card", "Signed.", "☐ Cash"]


def test_markdown_has_footnotes_and_check_boxes(paragraphs):
    source = "It is $500[^1], not `[^a]`.\n\n[^1]: Net.\n\nBy:\n- [ ] Cash\n- [x] Card"
    assert paragraphs(markdown_blocks(source)) == ["It is $500, not [^a].", "Net.", "By: Card", "☐ Cash"]
    tasks = "Follow-ups:\n- [ ] Bo to pay the rent\n- [x] Ada to call the bank"
    assert paragraphs(markdown_blocks(tasks))[1:] == ["☐ Bo to pay the rent", "☒ Ada to call the bank"]


def test_a_long_run_of_raised_signs_is_read(paragraphs):
    assert paragraphs(html_blocks(f"a<sup>{'*' * 99}b</sup>")) == [f"a{'*' * 99}b"]


def test_a_long_selector_is_matched_on_a_deep_page(paragraphs):
    sheet = "a div div div b, body div div > p b {display: none} p div div i {display: none}"
    page = f"<style>{sheet}</style>{'<div>' * 900}<b>Bo</b><p><b>Ann</b><i>Cy</i>"
    assert paragraphs(html_blocks(page)) == ["Bo", "Cy"]
