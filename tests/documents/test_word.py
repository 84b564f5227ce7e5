import re

import pytest

from entityrank import InputError
from entityrank._runtime import limits
from entityrank.documents.blocks import NOTICE
from entityrank.documents.office.word import docx_blocks

WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
STRICT = "http://purl.oclc.org/ooxml/wordprocessingml/main"


def run(text, look=""):
    return f"<r><rPr>{look}</rPr><t>{text}</t></r>"


def line(*runs, settings=""):
    return f"<p><pPr>{settings}</pPr>{''.join(each if '<' in each else run(each) for each in runs)}</p>"


def row(*cells, settings=""):
    made = "".join(each if each.startswith("<tc>") else f"<tc>{line(each)}</tc>" for each in cells)
    return f"<tr><trPr>{settings}</trPr>{made}</tr>"


def field(instruction, result="", form=""):
    shown = f'<r><fldChar fldCharType="separate"/></r>{result}' if result else ""
    begin = f'<r><fldChar fldCharType="begin">{form and f"<ffData>{form}</ffData>"}</fldChar></r>'
    code = instruction if "<" in instruction else f"<r><instrText>{instruction}</instrText></r>"
    return f'{begin}{code}{shown}<r><fldChar fldCharType="end"/></r>'


def style(id, look="", kind="character", more=""):
    return f'<style type="{kind}" styleId="{id}">{more}<rPr>{look}</rPr></style>'


@pytest.fixture
def word_file(zipped):
    """Each other part's name is its id, and without its digits and suffix its kind."""

    def make(body, namespace=WORD, **parts):
        def xml(root, inside):
            prefixed = re.sub(r' (\w+=")', r" w:\1", inside)
            return f'<{root} xmlns="{namespace}" xmlns:w="{namespace}">{prefixed}</{root}>'

        names = {id: id.replace("_", ".") if "_" in id else f"{id}.xml" for id in parts}
        links = "".join(
            f'<Relationship Id="{id}" Type="t/{id.rstrip("0123456789")}" Target="{name}"/>'
            for id, name in names.items()
        )
        return zipped(
            {
                "_rels/.rels": '<all><Relationship Type="t/officeDocument" Target="/word/document2.xml"/></all>',
                "word/document2.xml": xml("document", f"<body>{body}</body>"),
                "word/_rels/document2.xml.rels": f"<all>{links}</all>",
                **{f"word/{names[id]}": each if "_" in id else xml(id, each) for id, each in parts.items()},
            }
        )

    return make


@pytest.fixture
def text(read, word_file):
    return lambda body, **parts: read("a.docx", word_file(body, **parts))


@pytest.mark.parametrize("namespace", [WORD, STRICT])
def test_tracked_changes_are_taken_as_accepted(text, namespace):
    body = line("Signed by ", "<del><r><delText>Ann</delText></r></del>", settings="<rPr><del/></rPr>")
    body += line(
        f"<moveFrom>{run('Eve')}</moveFrom>",
        f"<ins>{run('Bob', '<rPrChange><rPr><strike/></rPr></rPrChange>')}</ins>",
    )
    body += f"<tbl>{row('Rent', '$9', settings='<del/>')}{row('Rent', '$12')}</tbl>"
    assert text(body, namespace=namespace) == ["Signed by Bob", "Rent: $12"]


@pytest.mark.parametrize("withdrawn", ["<vanish/>", "<strike/>", '<dstrike val="true"/>'])
def test_text_is_withdrawn_by_any_style_that_reaches_it(text, withdrawn):
    off = re.sub(r"( .*)?/", ' val="0"/', withdrawn)
    styles = style("Base", withdrawn) + style("Old", more='<basedOn val="Base"/>')
    styles += style("Restored", off, more='<basedOn val="Base"/>') + style("Draft", withdrawn, "paragraph")
    styles += style("Grid", "", "table", f'<tblStylePr type="lastRow"><rPr>{withdrawn}</rPr></tblStylePr>')
    body = line(
        run("Ann", withdrawn), run("Eve", '<rStyle val="Old"/>'), run("Bo", '<rStyle val="Restored"/>')
    )
    body += line("Max", run("Cy", off), settings='<pStyle val="Draft"/>')
    body += f'<tbl><tblPr><tblStyle val="Grid"/><tblLook val="0040"/></tblPr>{row("Di")}{row("Zed")}</tbl>'
    assert text(body, styles=styles) == ["Bo", "Cy", "Di"]
    defaults = f"<docDefaults><rPrDefault><rPr>{withdrawn}</rPr></rPrDefault></docDefaults>"
    assert text(line("Ann", run("Bo", off)), styles=defaults) == ["Bo"]


def test_a_paragraph_and_a_character_style_that_both_hide_cancel_out(text):
    styles = style("A", "<vanish/>", "paragraph") + style("B", "<vanish/>")
    assert text(line("Ann", run("Bo", '<rStyle val="B"/>'), settings='<pStyle val="A"/>'), styles=styles) == [
        "Bo"
    ]


def test_unusual_styles_are_no_obstacle(text):
    styles = (
        '<style/><style styleId="A"><basedOn val="A"/></style><style type="x" default="1"><name/></style>'
    )
    settings = '<pStyle val="A"/><numPr><ilvl val="x"/><numId val="7"/></numPr><outlineLvl/>'
    assert text(
        line(run("Bo", '<rStyle val="Gone"/><position val="1pt"/>'), settings=settings), styles=styles
    ) == ["Bo"]


def test_marks_of_notes_leave_their_numbers_alone(text):
    styles = style("Mark", '<vertAlign val="superscript"/>')
    own_mark = '<r><footnoteReference customMarkFollows="1" id="2"/><t>7</t></r>'
    hidden = '<r><rPr><vanish/></rPr><footnoteReference id="3"/></r>'
    body = line(
        "$500",
        run("1", '<rStyle val="Mark"/>'),
        " or $60",
        own_mark,
        hidden,
        " or $7",
        run("2", '<position val="6"/>'),
    )
    notes = "".join(
        f'<footnote id="{n}">{line("<r><footnoteRef/></r>", f"Note {n}.")}</footnote>' for n in (2, 3)
    )
    assert text(body, styles=styles, footnotes=notes) == ["$500 or $60 or $7", "Note 2."]


@pytest.mark.parametrize(
    ("inline", "expected"),
    [
        (f'<fldSimple instr="MERGEFIELD Tenant">{run("Ada")}</fldSimple>', "Ada"),
        (field(f"<r><instrText>IF </instrText></r>{field('REF a', run('Eve'))}", run("Ada")), "Ada"),
        (field("FORMTEXT", run("Ada"), "<textInput/>"), "Ada"),
        (
            field(
                "FORMDROPDOWN",
                form='<ddList><result val="1"/><listEntry val="Eve"/><listEntry val="Ada"/></ddList>',
            ),
            "Ada",
        ),
        (
            field("FORMCHECKBOX", form='<checkBox><default val="1"/><checked val="0"/></checkBox>')
            + run("Eve")
            + field("FORMCHECKBOX", form='<checkBox><default val="1"/></checkBox>')
            + run("Ada"),
            "Ada",
        ),
        (
            '<r><sym font="Wingdings" char="F0FE"/><t>Ada</t><sym font="Wingdings" char="F0A8"/><t>Eve</t></r>',
            "Ada",
        ),
        (
            f"<sdt><sdtPr><showingPlcHdr/></sdtPr><sdtContent>{run('Click here')}</sdtContent></sdt>{run('Ada')}",
            "Ada",
        ),
        (
            f"<smartTag><sdt><sdtContent><hyperlink>{run('Ada')}</hyperlink></sdtContent></sdt></smartTag>",
            "Ada",
        ),
        (f"<r><ruby><rt>{run('ay')}</rt><rubyBase>{run('Ada')}</rubyBase></ruby></r>", "Ada"),
        ("<r><t>A</t><noBreakHyphen/><t>7 &lt;b></t></r>", "A-7 <b>"),
        (f"<oMath>{run('4')}<f><num>{run('1')}</num><den>{run('2')}</den></f></oMath>", "4 1/2"),
        (f"<oMath><sSup><e><d><e>{run('a+b')}</e></d></e><sup>{run('2')}</sup></sSup></oMath>", "(a+b)^2"),
    ],
)
def test_fields_controls_and_equations(text, inline, expected):
    assert text(line("Name: ", inline)) == [f"Name: {expected}"]


def test_a_text_box_is_read_once_after_its_paragraph(text):
    def box(words, mark=""):
        return f"<anchor><docPr{mark}/><txbxContent>{line(words)}</txbxContent></anchor>"

    both = f"<Choice><drawing>{box('Call Bo.')}</drawing></Choice><Fallback><pict>{box('Call Bo.')}</pict></Fallback>"
    hidden = "<r><drawing>" + box("Call Eve.", ' hidden="1"') + "</drawing></r>"
    body = line("It is ", f"<r><AlternateContent>{both}</AlternateContent></r>", hidden, "due.")
    assert text(body) == ["It is due.", "Call Bo."]


def test_clauses_are_numbered_as_word_numbers_them(text):
    def level(number, kind, layout, more=""):
        return f'<lvl ilvl="{number}"><start val="1"/><numFmt val="{kind}"/><lvlText val="{layout}"/>{more}</lvl>'

    def item(id, depth, words="x"):
        return line(words, settings=f'<numPr><ilvl val="{depth}"/><numId val="{id}"/></numPr>')

    levels = level(0, "upperRoman", "Article %1") + level(
        1, "decimal", "%1.%2", '<isLgl/><pStyle val="Clause"/>'
    )
    levels += level(2, "lowerLetter", "(%3)", '<lvlRestart val="0"/>') + level(3, "bullet", "o")
    overrides = ["", "", '<startOverride val="7"/>', level(0, "decimalZero", "%1)")]
    numbering = f'<abstractNum abstractNumId="0">{levels}</abstractNum>' + "".join(
        f'<num numId="{id}"><abstractNumId val="0"/><lvlOverride ilvl="0">{each}</lvlOverride></num>'
        for id, each in enumerate(overrides, 1)
    )
    styles = style("Clause", "", "paragraph", '<pPr><numPr><numId val="1"/></numPr></pPr>')
    styled, deleted = (
        line("x", settings='<pStyle val="Clause"/>'),
        item(1, 1, "<del/>").replace("<numPr>", "<rPr><del/></rPr><numPr>"),
    )
    body = item(1, 0) + styled + item(1, 2) + deleted + styled + item(2, 0) + styled + item(1, 2) + item(1, 3)
    body += (
        item(3, 0)
        + item(3, 0)
        + item(4, 0)
        + line("x", settings='<pStyle val="Clause"/><numPr><numId val="0"/></numPr>')
    )
    assert text(f"<tbl><tr><tc>{item(3, 0, '<r/>')}</tc></tr></tbl>", numbering=numbering) == ["Article VII"]
    labels = [each.removesuffix("x").strip() for each in text(body, numbering=numbering, styles=styles)]
    assert labels == [
        "Article I",
        "1.1",
        "(a)",
        "1.2",
        "Article II",
        "2.1",
        "(b)",
        "",
        "Article VII",
        "Article VIII",
        "09)",
        "",
    ]


def test_cells_keep_to_their_columns(text):
    def merged(words, mark):
        return f"<tc><tcPr>{mark}</tcPr>{line(words)}</tc>"

    rows = row("Day", "Night", "Week", settings='<gridBefore val="1"/><tblHeader/>')
    rows += row(merged("Hall", '<vMerge val="restart"/>'), "$1", settings='<gridAfter val="1"/>')
    rows += (
        f"<sdt><sdtContent>{row(merged('', '<vMerge/>'), run('$2', '<strike/>'), '$3')}</sdtContent></sdt>"
    )
    rows += row("Yard", merged("", '<gridSpan val="2"/>'), "$4", settings="<tblHeader/>")
    assert text(f"<tbl>{rows}</tbl>") == ["Hall; Day: $1", "Hall; Night: $3", "Yard; Week: $4"]


def test_lines_in_columns_of_tabs_keep_each_value_with_its_label(text):
    lines = [("Account no.", "Invoice no."), ("A-7731", "2209")]
    body = "".join(line(left, "<r><tab/><tab/></r>", right) for left, right in lines)
    assert "Invoice no.: 2209" in "\n".join(text(body))


def test_the_headers_and_footers_that_are_shown_are_read_once(text):
    links = '<headerReference type="default" id="header1"/><headerReference type="first" id="header2"/>'
    links += '<footerReference type="default" id="footer1"/>'
    body = line("One.", settings=f"<sectPr>{links}</sectPr>") + line("Two.") + f"<sectPr>{links}</sectPr>"
    footer = line(
        "Tel. 555 0141",
        "<r><tab/></r>",
        "Page ",
        field("PAGE", run("1")),
        " of ",
        field("NUMPAGES", run("9")),
    )
    parts = {"header1": line("Ref KW-1"), "header2": line("Ref KW-0"), "footer1": footer}
    assert text(body, **parts) == ["Ref KW-1", "One.", "Two.", "Tel. 555 0141"]
    assert text(body.replace("</sectPr>", "<titlePg/></sectPr>", 1), **parts)[:2] == ["Ref KW-0", "Ref KW-1"]


@pytest.mark.parametrize(
    ("name", "chunk"),
    [
        ("a_html", '<meta charset="latin1"><p>Rent <s>$9</s> €12'.encode("cp1252")),
        ("a_rtf", rb"{\rtf1 Rent {\strike $9 }\'8012}"),
        ("a_txt", "Rent €12".encode("utf-16")),
        (
            "a_mht",
            b"MIME-Version: 1.0\nContent-Type: text/html\nContent-Transfer-Encoding: quoted-printable\n\n"
            b"Rent =E2=82=AC12",
        ),
        ("a_docx", None),
    ],
)
def test_an_embedded_file_is_read_in_its_place(text, word_file, name, chunk):
    body = f'{line("One.")}<altChunk id="{name}"/>{line("Two.")}'
    assert text(body, **{name: chunk or word_file(line("Rent €12"))}) == ["One.", "Rent €12", "Two."]


def test_embedded_files_share_the_limits(word_file, monkeypatch):
    content = word_file(line("Deep."))
    for _ in range(10):
        content = word_file('<altChunk id="a_docx"/>', a_docx=content)
    assert [(each.kind, "over the limit" in each.text) for each in docx_blocks(content)] == [(NOTICE, True)]
    monkeypatch.setattr(limits, "MOST_WORD_MARKUP_BYTES", 10_000)
    inner = word_file("<p/>" * 1500)
    with pytest.raises(InputError, match="bytes of markup, over the limit"):
        list(
            docx_blocks(
                word_file('<altChunk id="a_docx"/><altChunk id="b_docx"/>', a_docx=inner, b_docx=inner)
            )
        )


def test_a_sliver_of_a_column_gives_no_cell_its_neighbours_header(text):
    def wide(words):
        return f'<tc><tcPr><gridSpan val="2"/></tcPr>{line(words)}</tc>'

    grid = "".join(f'<gridCol w="{width}"/>' for width in (2000, 2000, 9, 2000))
    rows = row("Room", wide("Day"), "Night", settings="<tblHeader/>") + row("Hall", "$1", wide("$2"))
    assert text(f"<tbl><tblGrid>{grid}</tblGrid>{rows}</tbl>") == ["Room: Hall; Day: $1; Night: $2"]


def test_a_field_that_never_ends_hides_nothing(text):
    assert text(line('<r><fldChar fldCharType="begin"/></r>', "One.") + line("Two.")) == ["One.", "Two."]


def test_two_fields_on_one_line_are_parted_at_the_tab(text):
    assert text(line("Bill to: Alder Print", "<r><tab/></r>", "Date: 3 May")) == [
        "Bill to: Alder Print",
        "Date: 3 May",
    ]
