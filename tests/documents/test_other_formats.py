"""OpenDocument text, RTF and EPUB, and what every zipped format refuses."""

import pytest

from entityrank import InputError

TABLE = "Name: Cy; Role: Clerk"


def rows(row, cell):
    return "".join(
        row.format("".join(map(cell.format, each)))
        for each in (("Name", "Role"), ("Cy", "Clerk"), ("Di", "Cook"))
    )


def test_open_document(read, zipped):
    content = (
        '<o:document-content xmlns:o="o"><o:style o:name="old"><o:text-properties o:text-line-through-style="solid"/>'
        '</o:style><o:body><o:tracked-changes><o:p>Ann</o:p></o:tracked-changes><o:h o:outline-level="1">Lease</o:h>'
        '<o:p>Signed<o:s/>by <o:span o:style-name="old">Max</o:span>Bob<o:note><o:note-citation>1</o:note-citation>'
        "<o:note-body><o:p>In May.</o:p></o:note-body></o:note> Roe</o:p>"
        f"<o:table>{rows('<o:table-row>{}</o:table-row>', '<o:table-cell><o:p>{}</o:p></o:table-cell>')}</o:table>"
        "</o:body></o:document-content>"
    )
    text = read("a.odt", zipped({"content.xml": content}))
    assert text[:2] == ["Lease", "Signed by Bob Roe"] and TABLE in text and text[-1] == "In May."


def test_rich_text(read):
    table = rows(r"\trowd {}\row ", r"{}\cell ")
    text = read(
        "a.rtf", rf"{{\rtf1\ansi Signed by {{\strike Ann}}\v Eve\v0 Zo\'eb \u321?ada\par {table}}}".encode()
    )
    assert text[0] == "Signed by Zoë Łada" and TABLE in text


def test_epub_is_read_in_the_order_of_its_spine(read, zipped):
    package = (
        '<package xmlns="p"><creator>Ada</creator><item id="a" href="a%20a.xhtml"/><item id="b" href="b.xhtml"/>'
        '<itemref idref="b"/><itemref idref="a"/></package>'
    )
    members = {
        "META-INF/container.xml": '<container xmlns="c"><rootfile full-path="book/all.opf"/></container>',
        "book/all.opf": package,
        "book/a a.xhtml": "<html><head><title/></head><body><p>Then Bo left.</p></body></html>",
        "book/b.xhtml": "<p>Zoë came.</p>",
    }
    assert read("a.epub", zipped(members)) == ["Author: Ada", "Zoë came.", "Then Bo left."]


@pytest.fixture
def odt(read, zipped):
    def text(body, styles=""):
        return read(
            "a.odt", zipped({"content.xml": f"<a><body>{body}</body></a>", "styles.xml": f"<a>{styles}</a>"})
        )

    return text


def test_open_document_styles_are_inherited(odt):
    styles = '<style name="A" family="text"><text-properties display="none"/></style>'
    styles += '<style name="B" family="text" parent-style-name="A"/>'
    styles += '<style name="A" family="paragraph"><text-properties text-line-through-style="solid"/></style>'
    styles += '<style name="C" family="text"><text-properties text-line-through-style="none"/></style>'
    styles += '<style name="D" family="text"><text-properties text-position="33% 58%"/></style>'
    body = '<p><span style-name="B">$9 </span>$500<span style-name="D">1</span></p>'
    body += '<p style-name="A">Ann<span style-name="C">Bo</span></p><p><hidden-paragraph is-hidden="true"/>Eve</p>'
    body += '<section display="condition" is-hidden="true"><p>Max</p></section>'
    body += '<section display="condition"><p>Cy</p></section>'
    assert odt(body, styles) == ["$500", "Bo", "Cy"]


def test_open_document_numbers_forms_and_margins(odt):
    styles = '<list-style name="L"><a level="1" num-format="1" num-suffix="." start-value="4"/>'
    styles += '<a level="2" num-format="a" display-levels="2"/></list-style>'
    styles += '<master-page name="Standard"><footer><p>KW-1<tab/>Page <page-number>1</page-number>'
    styles += "</p></footer></master-page>"
    body = '<forms><form><text id="t" current-value="Ada"/><checkbox id="c" label="Card" current-state="checked"/>'
    body += '<checkbox id="d" label="Cash"/></form></forms><p>Name: <control control="t"/></p>'
    body += '<p>By: <control control="c"/><control control="d"/></p>'
    body += '<list style-name="L"><list-item><p>One</p><list><list-item><p>Two</p></list-item>'
    body += "</list></list-item></list>"
    body += '<list style-name="L" continue-numbering="true"><list-item><p>Three</p></list-item></list>'
    body += '<list style-name="L"><list-item><p>Four<frame><text-box><p>Boxed</p></text-box>'
    body += "</frame></p></list-item></list>"
    assert odt(body, styles) == [
        "Name: Ada",
        "By: Card",
        "4. One",
        "4.a Two",
        "5. Three",
        "4. Four",
        "Boxed",
        "KW-1",
    ]


def test_open_document_cells_keep_to_their_columns(odt):
    header = "".join(f"<table-cell><p>{each}</p></table-cell>" for each in ("Room", "Mon", "Tue", "Wed"))
    row = '<table-cell><p>Hall</p></table-cell><table-cell number-columns-repeated="2"/>'
    row += "<table-cell><p>$3</p></table-cell>"
    table = (
        f"<table-header-rows><table-row>{header}</table-row></table-header-rows><table-row>{row}</table-row>"
    )
    assert odt(f"<table>{table}</table>") == ["Room: Hall; Wed: $3"]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (r"Rent {\v a{\b b{\i c}}d}{\strike e {\strike0 $12} f}", ["Rent $12"]),
        (
            r"Zoë 😀 pays {\mmath{\*\moMath{\mr 4}{\mf{\mfPr{\mtype lin}}{\mnum 1}{\mden 2}}}}",
            ["Zoë 😀 pays 4 1/2"],
        ),
        (r"Rent \strike $9\plain $12{\deleted  or\par $7}", ["Rent $12"]),
        (
            r"Rent $500{\up6 1}{\super\chftn}{\footnote\pard{\super\chftn} Net.} or $19\super 99",
            ["Rent $500 or $19.99", "Net."],
        ),
        (
            r"{\fonttbl{\f1\fcharset134 Song;}}{\f1\'cd\'f5}\uc2\u29579\'cd\'f5 \{a\}\uc0\u-10179\u-8704",
            ["王王 {a}😀"],
        ),
        (r"{\*\new {\b no}}{\pict\bin3 }{}}{\info{\title no}}{\listtext 2.1\tab}Rent", ["2.1 Rent"]),
        (
            r"{\footer Ref 7\tab Page {\field{\*\fldinst PAGE}{\fldrslt 1}}}{\field{\*\fldinst REF a}{\fldrslt Ada}}",
            ["Ada", "Ref 7"],
        ),
        (
            r"Due.{\shp{\*\shpinst{\sp{\sn a}{\sv 1}}{\shptxt Call Bo.}}{\shprslt Call Bo.}}",
            ["Due.", "Call Bo."],
        ),
        (
            r"By: {\field{\*\fldinst FORMCHECKBOX{\*\formfield{\fftype1\ffres25\ffdefres0}}}{\fldrslt}}Cash "
            r"{\field{\*\fldinst FORMCHECKBOX{\*\formfield{\fftype1\ffres1}}}{\fldrslt}}Card",
            ["By: Card"],
        ),
        (
            r"By: {\field{\*\fldinst FORMDROPDOWN{\*\formfield{\fftype2\ffres1{\*\ffl Cash}{\*\ffl Card}}}}{\fldrslt}}",
            ["By: Card"],
        ),
        (
            r"\trowd\trleft900\cellx1795\cellx2700\intbl\b Day\cell Night\b0\cell\row"
            r"\trowd\cellx900\cellx1790\cellx2700"
            r"\intbl{\listtext\pard a.\tab}Hall\par East\cell $1\cell $2\cell\row\pard End.",
            ["a. Hall East; Day: $1; Night: $2", "End."],
        ),
    ],
)
def test_rich_text_groups_keep_their_own_look(read, source, expected):
    assert read("a.rtf", rf"{{\rtf1\ansi {source}}}".encode()) == expected


def test_a_book_has_its_own_style_sheets_and_may_be_locked(read, zipped):
    members = {
        "META-INF/container.xml": '<container><rootfile full-path="all.opf"/></container>',
        "all.opf": '<package><item id="a" href="text/a.xhtml"/><itemref idref="a"/></package>',
        "text/a.xhtml": '<link href="../a.css"/><p>It is <i class="old"/>$5<i class="up">1</i><i class=old>0</i>.',
        "a.css": ".old {display: none} .up {vertical-align: super}",
    }
    assert read("a.epub", zipped(members)) == ["It is $5."]
    members["META-INF/encryption.xml"] = '<a><CipherReference URI="text/a.xhtml"/></a>'
    with pytest.raises(InputError, match="DRM"):
        read("a.epub", zipped(members))


@pytest.mark.parametrize("suffix", ["docx", "xlsx", "pptx", "odt", "epub", "msg", "pdf"])
def test_a_damaged_file_is_named(read, zipped, suffix):
    for content in (zipped({"a.xml": "<a/>"}), b"PK\x03\x04 cut short", b"\0\1\2"):
        with pytest.raises(InputError, match=rf"a\.{suffix}"):
            read(f"a.{suffix}", content)


def test_what_cannot_be_read_is_given_its_true_cause(read, zipped, compound_file):
    old = compound_file({"WordDocument": b"x"})
    for name, content, cause in [
        ("a.docx", compound_file({"EncryptedPackage": b"x"}), "needs a password"),
        ("a.odt", zipped({"META-INF/manifest.xml": "<encryption-data/>"}), "needs a password"),
        ("a.docx", old, "older format"),
        ("a.doc", old, r"save it as \.docx"),
        ("a.rtf", rb"{\rtf1 The rent is $1,2", "cut short"),
    ]:
        with pytest.raises(InputError, match=cause):
            read(name, content)
