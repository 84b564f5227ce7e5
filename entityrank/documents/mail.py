"""E-mail: the headers that a mail program shows, the body, and the attachments."""

import codecs
import io
import mimetypes
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from entityrank._runtime.outlook import embedded_message
from entityrank.documents.blocks import NOTICE, Block
from entityrank.documents.charsets import codec_name, declared_charset, decoded
from entityrank.documents.forms import chosen
from entityrank.documents.office.rtf import rtf_blocks
from entityrank.documents.package import COMPOUND_FILE
from entityrank.documents.plain import plain_blocks
from entityrank.documents.web.html import html_blocks
from entityrank.errors import InputError

MOST_HEADER_CHARACTERS = 100_000
_SHOWN = ("Subject", "From", "To", "Cc", "Bcc", "Reply-To", "Date")
_ENCODED_WORD = re.compile(r"=\?([\w.:-]+)(?:\*[\w-]+)?(\?[BbQq]\?[^?]*\?=)")
_ENCRYPTED = "this mail is encrypted; decrypt it in your mail program, and save it again"
_NOT_PLAIN = (b"%PDF-", b"PK\x03\x04", b"{\\rtf", COMPOUND_FILE)  # whatever a mailer says that they are
_LARGEST_LOGO_BYTES = 50_000
_ARMOUR = re.compile(r"\s*-----BEGIN PGP MESSAGE-----")
_SUFFIXES = {"text/plain": ".txt", "message/rfc822": ".eml", "application/rtf": ".rtf", "text/rtf": ".rtf"}
_OFFICE_SUFFIXES = {
    "wordprocessingml.document": ".docx",
    "spreadsheetml.sheet": ".xlsx",
    "presentationml.presentation": ".pptx",
}
# Outlook's properties, as MS-OXPROPS numbers them.
_RECIPIENTS = {1: "To", 2: "Cc", 3: "Bcc"}
_RECIPIENT_TYPE, _RTF_BODY, _HTML_BODY, _DISPLAY_NAME, _SHORT_NAME = 0x0C15, 0x1009, 0x1013, 0x3001, 0x3704
_CONTENT_ID = 0x3712


class Attachment(NamedTuple):
    """A file, or a message that is already parsed."""

    name: str
    content: "bytes | Iterable[Block | Attachment]"


Part = Block | Attachment


def eml_blocks(content: bytes) -> Iterator[Part]:
    return _message_parts(_parsed(content))


def archived_page_blocks(content: bytes) -> Iterator[Block]:
    """A web page saved as one file, in mail's format."""
    return (each for each in _body_parts(_parsed(content)) if isinstance(each, Block))


def _parsed(content: bytes) -> Any:
    from email import message_from_bytes, policy

    class Checked(policy.EmailPolicy):
        def header_fetch_parse(self, name: str, value: str) -> Any:
            if len(value) > MOST_HEADER_CHARACTERS:  # the time to parse one grows with its square
                raise InputError(
                    f"its {name} header is over the limit of {MOST_HEADER_CHARACTERS:,} characters; shorten it"
                )
            value = decoded(value.encode("utf-8", "surrogateescape"), "")
            value = _ENCODED_WORD.sub(lambda word: f"=?{codec_name(word[1])}{word[2]}", value)
            return super().header_fetch_parse(name, value)

    return message_from_bytes(content.removeprefix(codecs.BOM_UTF8), policy=Checked())


def _message_parts(message: Any) -> Iterator[Part]:
    yield from _with_fields({name: message[name] for name in _SHOWN}, list(_body_parts(message)))


def _body_parts(part: Any) -> Iterator[Part]:
    kind, name = part.get_content_type(), part.get_filename()
    if kind == "multipart/encrypted" or kind.endswith("pkcs7-mime"):
        yield _sealed(part.get_param("smime-type") == "signed-data")
    elif part.get_content_maintype() == "multipart" and part.is_multipart():
        yield from _multipart(part)
    elif kind in ("message/rfc822", "message/global") and part.is_multipart():
        attached = part.get_payload(0)
        if part["Content-Transfer-Encoding"] == "base64":  # against the standard, but usual
            attached = _parsed(codecs.decode(attached.as_bytes(), "base64"))
        yield Attachment(name or f"{attached['Subject'] or 'message'}.eml", _message_parts(attached))
    elif part.is_multipart():  # a report of delivery, which is only headers
        yield from (block for each in part.get_payload() for block in _with_fields(dict(each), []))
    elif _is_body(part):
        yield from _text_blocks(part)
    elif not kind.endswith("-signature"):
        content, label = part.get_payload(decode=True) or b"", part.get_content_charset()
        if label and kind.startswith("text/") and not content.startswith(_NOT_PLAIN):
            content = decoded(content, label).encode("utf-8-sig", "replace")
        if part.is_attachment() or not _is_decoration(kind, part["Content-ID"], content):
            yield Attachment(_with_suffix(name, kind), content)


def _multipart(whole: Any) -> Iterator[Part]:
    parts = list(whole.iter_parts())
    if whole.get_content_subtype() != "alternative":
        yield from (each for part in parts for each in _body_parts(part))
        return
    # HTML first: it is what a mail program shows, and it alone has tables and struck-out text.
    parts.sort(key=lambda part: any(each.get_content_type() == "text/html" for each in part.walk()))
    versions = [
        list(_body_parts(part)) for part in reversed(parts) if part.get_content_type() != "text/calendar"
    ]
    texts = ([each for each in version if isinstance(each, Block)] for version in versions)
    yield from next(filter(None, texts), [])
    yield from (each for version in versions for each in version if isinstance(each, Attachment))


def _is_body(part: Any) -> bool:
    is_text = part.get_content_type() in ("text/plain", "text/html", "text/enriched")
    is_text |= part.get_content_maintype() == "multipart"  # whose boundary is lost
    return is_text and not part.is_attachment() and not part.get_filename()


def _is_decoration(kind: str, content_id: str | None, content: bytes) -> bool:
    """A logo or the like, which the body shows in its place. A larger picture may be a scan."""
    is_small_picture = kind.startswith("image/") and len(content) <= _LARGEST_LOGO_BYTES
    return kind == "text/css" or (bool(content_id) and is_small_picture)


def _text_blocks(part: Any) -> Iterable[Block]:
    content, label = part.get_payload(decode=True), part.get_content_charset()
    if part.get_content_subtype() == "html":
        return html_blocks(decoded(content, label or declared_charset(content)))
    text = decoded(content, label).replace("\r\n", "\n")
    if str(part.get_param("delsp")).lower() == "yes":  # a line that ends in a space goes on, even in mid-word
        text = re.sub(r"(?<!\n--) \n(?:>+ ?)?", "", text)
    return _plain(text)


def _plain(text: str) -> Iterable[Block]:
    if _ARMOUR.match(text):
        return [_sealed(False)]
    return chosen(block._replace(line=0) for block in plain_blocks(text.replace("\r\n", "\n")))


def _sealed(is_only_signed: bool) -> Block:
    signed = "this mail is wrapped in its S/MIME signature; forward it unsigned, and save that"
    return Block(signed if is_only_signed else _ENCRYPTED, NOTICE)


def _with_suffix(name: str | None, kind: str) -> str:
    """The name, with the suffix by which its format is known if it has none."""
    name = " ".join((name or "").replace("\\", "/").rpartition("/")[2].split()) or "unnamed"
    office = _OFFICE_SUFFIXES.get(kind.partition("officedocument.")[2])
    suffix = office or _SUFFIXES.get(kind) or mimetypes.guess_extension(kind) or ""
    return name if re.search(r"\.\d?[A-Za-z]\w{0,7}$", name) or suffix == ".bin" else name + suffix


def _with_fields(headers: Mapping[str, object], parts: list[Part]) -> Iterator[Part]:
    if parts and isinstance(parts[0], Block) and parts[0].kind == NOTICE and len(parts) == 1:
        raise InputError(parts[0].text)
    names = ", ".join(each.name for each in parts if isinstance(each, Attachment))
    for name, value in {**headers, "Attachments": names}.items():
        if text := " ".join(str(value or "").split()):
            yield Block(text, "field", row=name)
    yield from parts


def msg_blocks(content: bytes) -> Iterator[Part]:
    from oxmsg import Message

    if not content.startswith(COMPOUND_FILE) and re.match(
        rb"[\w-]+: ", content
    ):  # as Unix programs name mail
        return eml_blocks(content)
    return _outlook_parts(Message.load(io.BytesIO(content)))


def _outlook_parts(message: Any) -> Iterator[Part]:
    headers: dict[str, object] = {"Subject": message.subject, "From": message.sender}
    for number, name in _RECIPIENTS.items():
        people = (p for p in message.recipients if p.properties.int_prop_value(_RECIPIENT_TYPE) == number)
        headers[name] = ", ".join(f"{each.name} <{each.email_address}>" for each in people)
    headers["Date"] = message.sent_date and f"{message.sent_date:%a, %d %b %Y %H:%M:%S %z}"
    kind, attachments = message.message_class.lower(), message.attachments
    if kind.endswith("smime.multipartsigned") and attachments:  # which hold the whole message
        parts = list(_body_parts(_parsed(attachments[0].file_bytes)))
    elif kind.endswith((".smime", ".rpmsg")):
        parts = [_sealed(False)]
    else:
        parts = [*_outlook_body(message), *filter(None, map(_outlook_attachment, attachments))]
    yield from _with_fields(headers, parts)


def _outlook_body(message: Any) -> Iterable[Block]:
    from compressed_rtf import decompress

    if page := message.properties.binary_prop_value(_HTML_BODY):
        return html_blocks(decoded(page, message.properties.body_encoding))
    if message.html_body:
        return html_blocks(message.html_body)
    if (packed := message.properties.binary_prop_value(_RTF_BODY)) and b"\\fromtext" not in (
        rtf := decompress(packed)
    )[:200]:
        return rtf_blocks(rtf)
    return _plain(message.body or "")


def _outlook_attachment(attachment: Any) -> Attachment | None:
    stated = attachment.properties.str_prop_value
    name = attachment.file_name or stated(_SHORT_NAME) or stated(_DISPLAY_NAME)
    if (message := embedded_message(attachment)) is not None:
        return Attachment(
            f"{(name or message.subject or 'message').removesuffix('.msg')}.msg", _outlook_parts(message)
        )
    if _is_decoration(attachment.mime_type, stated(_CONTENT_ID), attachment.file_bytes or b""):
        return None
    name = _with_suffix(name, attachment.mime_type)
    link = Block("this is a link or an embedded object, not a file; save it from Outlook", NOTICE)
    return Attachment(name, [link] if attachment.file_bytes is None else attachment.file_bytes)
