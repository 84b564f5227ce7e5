import io
import struct
from email.message import EmailMessage

import pptx
import pytest

from entityrank import InputError, ask, read_documents
from entityrank._runtime import limits

TABLE = "Name: Cy; Role: Clerk"
WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"


@pytest.fixture
def read(tmp_path):
    def saved_and_read(name, content):
        (tmp_path / name).write_bytes(content)
        return next(read_documents(tmp_path / name)).text.split("\n\n")

    return saved_and_read


def rows(row, cell):
    return "".join(
        row.format("".join(map(cell.format, each)))
        for each in (("Name", "Role"), ("Cy", "Clerk"), ("Di", "Cook"))
    )


def word_file(zipped, body):
    return zipped({"word/document.xml": f'<w:document xmlns:w="{WORD}"><w:body>{body}</w:body></w:document>'})


def test_word(read, zipped):
    body = (
        '<w:p><w:r><w:t xml:space="preserve">Signed by </w:t></w:r><w:del><w:r><w:delText>Ann</w:delText></w:r></w:del>'
        "<w:r><w:rPr><w:vanish/></w:rPr><w:t>Eve</w:t></w:r><w:r><w:rPr><w:strike/></w:rPr><w:t>Max</w:t></w:r>"
        '<w:ins><w:r><w:rPr><w:vanish w:val="0"/></w:rPr><w:t>Bob</w:t></w:r></w:ins></w:p>'
        f"<w:tbl>{rows('<w:tr>{}</w:tr>', '<w:tc><w:p><w:r><w:t>{}</w:t></w:r></w:p></w:tc>')}</w:tbl>"
    )
    text = read("a.docx", word_file(zipped, body))
    assert text[0] == "Signed by Bob" and TABLE in text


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
        TABLE,
        "Pause here.",
    ]
    best = ask("___ sold the mill", tmp_path / "a.pptx").ranking[0]
    assert (best.candidate, best.slide, best.headings) == ("Bob Roe", 2, ("Sales",))


def test_mail(read):
    message = EmailMessage()
    message["Subject"], message["From"], message["X-Spam"] = "Café", "Zoë <z@example.com>", "no"
    message.set_content("Müller founded the\nfirm.", charset="latin-1", cte="quoted-printable")
    message.add_attachment(b"\0", "image", "png", filename="logo.png")
    assert read("a.eml", message.as_bytes()) == [
        *("Subject: Café", "From: Zoë <z@example.com>", "Attachments: logo.png", "Müller founded the\nfirm.")
    ]


def compound_file(streams):
    """Microsoft's container, with a sector each for its table, small table, folder and streams of up to 64 bytes."""
    end, free = 0xFFFFFFFE, 0xFFFFFFFF

    def entry(name, kind, right, child, start, size):
        name = f"{name}\0".encode("utf-16-le")
        return struct.pack("<64sHBBIII36xIQ", name, len(name), kind, 1, free, right, child, start, size)

    header = struct.pack(
        "<Q16x5H6x9I", 0xE11AB1A1E011CFD0, 62, 3, 0xFFFE, 9, 6, 0, 1, 2, 0, 4096, 1, 1, end, 0
    )
    folder = entry("Root Entry", 5, free, 1, 3, 64 * len(streams)) + b"".join(
        entry(name, 2, n + 2 if n + 1 < len(streams) else free, free, n, len(content))
        for n, (name, content) in enumerate(streams.items())
    )
    tables = [
        header + bytes(4),
        struct.pack("<4I", 0xFFFFFFFD, end, end, end),
        struct.pack("<I", end) * len(streams),
    ]
    contents = b"".join(each.ljust(64, b"\0") for each in streams.values())
    return b"".join(each.ljust(512, b"\xff") for each in [*tables, folder, contents])


def test_outlook_message(read):
    texts = {0x0037: "Café", 0x1000: "Ada sold the mill."}
    streams = {f"__substg1.0_{id:04X}001F": text.encode("utf-16-le") for id, text in texts.items()}
    properties = bytes(32) + b"".join(struct.pack("<HH12x", 0x1F, id) for id in texts)
    content = compound_file({**streams, "__properties_version1.0": properties})
    assert read("a.msg", content) == ["Subject: Café", "Ada sold the mill."]


@pytest.mark.parametrize("suffix", ["docx", "xlsx", "pptx", "odt", "epub", "msg", "pdf"])
def test_a_damaged_file_is_named(read, zipped, suffix):
    for content in (zipped({"a.xml": "<a/>"}), b"PK\x03\x04 cut short", b"\0\1\2"):
        with pytest.raises(InputError, match=rf"a\.{suffix}"):
            read(f"a.{suffix}", content)


def test_locked_old_and_oversized_files_say_so(read, zipped, monkeypatch):
    with pytest.raises(InputError, match="needs a password"):
        read("a.docx", compound_file({"EncryptedPackage": b"x"}))
    with pytest.raises(InputError, match=r"save it as \.docx"):
        read("a.doc", compound_file({"WordDocument": b"x"}))
    monkeypatch.setattr(limits, "MOST_WORD_MARKUP_BYTES", 10_000)
    with pytest.raises(InputError, match="bytes of markup, over the limit"):
        read("a.docx", word_file(zipped, "<w:p/>" * 2000))
