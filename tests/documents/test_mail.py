import base64
import struct
from email.message import EmailMessage

import pytest
from compressed_rtf import compress

from entityrank import InputError, build_index, read_documents
from entityrank._runtime import limits
from entityrank.data.formats import structured


def mail(subject, *attachments):
    message = EmailMessage()
    message["Subject"] = subject
    message.set_content("See these.")
    for name, content in attachments:
        kind = ("application", "octet-stream") if isinstance(content, bytes) else ()
        message.add_attachment(content, *kind, filename=name)
    return message


def multipart(kind, *parts):
    inside = "".join(f"--{kind}\n{part}\n" for part in parts)
    return f"Content-Type: multipart/{kind}; boundary={kind}\n\n{inside}--{kind}--\n"


@pytest.fixture
def texts(tmp_path):
    def read(content, name="a.eml"):
        (tmp_path / name).write_bytes(bytes(content))
        return {each.id: each.text.split("\n\n")[-1] for each in read_documents(tmp_path / name)}

    return read


def test_mail(read):
    message = EmailMessage()
    message["Subject"], message["From"], message["X-Spam"] = "Café", "Zoë <z@example.com>", "no"
    message.set_content("Müller founded the\nfirm.", charset="latin-1", cte="quoted-printable")
    message.add_attachment(b"\0", "image", "png", filename="logo.png")
    assert read("a.eml", message.as_bytes()) == [
        *("Subject: Café", "From: Zoë <z@example.com>", "Attachments: logo.png", "Müller founded the\nfirm.")
    ]


def test_every_part_that_is_shown_is_read_once(read):
    page = multipart(
        "related", "Content-Type: text/html\n\n<p>One.", "Content-Type: image/png\nContent-ID: <a>\n\nx"
    )
    body = multipart("alternative", "\nOne, plainly.", page)
    unfilled = multipart("alternative", "\nTwo.", "Content-Type: text/html\n\n<img src=a>")
    signed = multipart(
        "signed",
        multipart("mixed", body, unfilled, "\nThree."),
        "Content-Type: application/pgp-signature\n\nx",
    )
    assert read("a.eml", signed.encode()) == ["One.", "Two.", "Three."]


@pytest.mark.parametrize(
    ("label", "codec", "text"),
    [
        *[("iso-8859-1", "cp1252", "Bo’s €6"), ("us-ascii", "utf-8", "Zoë"), ("utf-8", "cp1252", "Zoë")],
        *[
            ("GB2312", "gb18030", "王堃𠀀"),
            ("shift_jis", "cp932", "①髙橋"),
            ("ks_c_5601-1987", "cp949", "똠방"),
        ],
        *[
            ("iso-8859-9", "cp1254", "€ğ"),
            ("utf-7", "utf-7", "Zoë"),
            ("x-unknown", "utf-8", "Zoë"),
            ("zlib", "utf-8", "Zoë"),
        ],
    ],
)
def test_a_charset_means_what_it_does_to_a_browser(read, label, codec, text):
    stored = text.encode(codec)
    is_mislabelled = label in (
        "us-ascii",
        "utf-8",
    )  # a mailer that does so does not encode its headers either
    word = (
        stored.decode("latin-1") if is_mislabelled else f"=?{label}?B?{base64.b64encode(stored).decode()}?="
    )
    headers = f"Subject: {word}\nContent-Type: text/plain; charset={label}\n\n"
    assert read("a.eml", headers.encode("latin-1") + stored) == [f"Subject: {text}", text]
    assert read("a.html", f"<meta charset={label}><p>".encode() + stored) == [text]


def test_attachments_are_documents_named_by_where_they_are(texts, zipped):
    inner = mail("Terms", ("a.rtf", rb"{\rtf1 One.}"), ("a.rtf", rb"{\rtf1 Two.}"))
    packed = zipped({"in/b.txt": "Three.", "c.csv": "Name,Pay\nCy,9\n"})
    assert texts(
        mail(
            "Yard", (None, inner), ("all.zip", packed), ("../d.eml", bytes(mail("Old", ("e.md", "*Four.*"))))
        )
    ) == {
        "a": "See these.",
        "a, attachment Terms.eml": "See these.",
        "a, attachment Terms.eml, attachment a.rtf": "One.",
        "a, attachment Terms.eml, attachment a.rtf (2)": "Two.",
        "a, attachment all.zip, member c.csv": "Name: Cy; Pay: 9",
        "a, attachment all.zip, member in/b.txt": "Three.",
        "a, attachment d.eml": "See these.",
        "a, attachment d.eml, attachment e.md": "Four.",
    }


def test_an_attachment_that_cannot_be_read_costs_no_other(tmp_path, compound_file):
    files = [
        ("a.doc", compound_file({"WordDocument": b"x"})),
        ("b.docx", b"PK\x03\x04"),
        ("c.txt", "Ada sold the mill."),
    ]
    (path := tmp_path / "a.eml").write_bytes(bytes(mail("Yard", *files)))
    index = build_index(path)
    assert index.search("mill")[0].passage.file.endswith("a.eml, attachment c.txt")
    reasons = " ".join(each.reason for each in index.unreadable)
    assert "a.doc: .doc files are not read" in reasons and "b.docx: this is not a Word file" in reasons


def test_attachments_share_limits(texts, caplog, monkeypatch):
    nested = mail("Deep")
    for _ in range(10):
        nested = mail("Fwd", (None, nested))
    assert len(texts(nested)) == 9 and "over the limit of 8 files within files" in caplog.text
    many = mail("Many", *[(f"{n}.txt", "Ada pays.") for n in range(9)])
    monkeypatch.setattr(structured, "MOST_ATTACHMENTS", 5)
    assert len(texts(many)) == 6 and "5.txt: this and the rest are over the limit" in caplog.text
    monkeypatch.setattr(limits, "MOST_TEXT_CHARACTERS", 250)
    assert len(texts(mail("Long", *[(f"{n}.md", "Ada pays. " * 10) for n in range(4)]))) == 3


@pytest.mark.parametrize(
    "content",
    [
        multipart("encrypted", "Content-Type: application/pgp-encrypted\n\nVersion: 1"),
        "Content-Type: application/pkcs7-mime; smime-type=enveloped-data; name=smime.p7m\n\nMIAG",
        "Subject: Rent\n\n-----BEGIN PGP MESSAGE-----\n\nhQEM\n-----END PGP MESSAGE-----",
    ],
)
def test_encrypted_mail_says_so(read, content):
    with pytest.raises(InputError, match=r"a\.eml: this mail is encrypted"):
        read("a.eml", content.encode())


def outlook_folder(header_bytes, values):
    kinds = {id: 0x1F if isinstance(value, str) else 0x102 for id, value in values.items()}
    streams = {
        f"__substg1.0_{id:04X}{kinds[id]:04X}": value.encode("utf-16-le") if isinstance(value, str) else value
        for id, value in values.items()
    }
    listed = bytes(header_bytes) + b"".join(struct.pack("<HH12x", kind, id) for id, kind in kinds.items())
    return {**streams, "__properties_version1.0": listed}


def test_outlook_message(read, texts, compound_file):
    inner = outlook_folder(24, {0x0037: "Old", 0x1009: compress(rb"{\rtf1 It is {\strike $9 }$12.}")})
    message = outlook_folder(32, {0x0037: "Café", 0x1000: "Ada sold the mill."})
    assert read("a.msg", compound_file(message)) == ["Subject: Café", "Ada sold the mill."]
    message["__attach_version1.0_#00000000"] = outlook_folder(8, {0x3707: "a.txt", 0x3701: b"Bo paid."})
    message["__attach_version1.0_#00000001"] = outlook_folder(8, {}) | {"__substg1.0_3701000D": inner}
    assert texts(compound_file(message), "a.msg") == {
        "a": "Ada sold the mill.",
        "a, attachment a.txt": "Bo paid.",
        "a, attachment Old.msg": "It is $12.",
    }
