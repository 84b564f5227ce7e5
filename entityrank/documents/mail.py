"""E-mail: the headers that a mail program shows, and the body."""

import codecs
import io
from collections.abc import Iterator, Mapping
from typing import Any

from entityrank.documents.blocks import Block
from entityrank.documents.html import html_blocks
from entityrank.documents.plain import plain_blocks
from entityrank.errors import InputError

MOST_HEADER_CHARACTERS = 100_000
_SHOWN = ("Subject", "From", "To", "Cc", "Bcc", "Reply-To", "Date")
_RECIPIENTS = {1: "To", 2: "Cc", 3: "Bcc"}  # by the value of Outlook's PidTagRecipientType
_RECIPIENT_TYPE = 0x0C15


def eml_blocks(content: bytes) -> Iterator[Block]:
    from email import message_from_bytes, policy

    def parsed_header(name: str, value: str) -> Any:
        if len(value) > MOST_HEADER_CHARACTERS:  # the time to parse one grows with its square
            raise InputError(
                f"its {name} header is over the limit of {MOST_HEADER_CHARACTERS:,} characters; shorten it"
            )
        return policy.default.header_factory(name, value)

    checking = policy.default.clone(header_factory=parsed_header)
    yield from _message_blocks(message_from_bytes(content.removeprefix(codecs.BOM_UTF8), policy=checking))


def _message_blocks(message: Any) -> Iterator[Block]:
    attachments = list(message.iter_attachments())
    yield from _fields(
        {name: message[name] for name in _SHOWN}, [each.get_filename() for each in attachments]
    )
    # HTML first: it is what a mail program shows, and it alone has tables and struck-out text.
    if body := message.get_body(("html", "plain")):
        content = body.get_payload(decode=True)
        try:
            text = content.decode(body.get_content_charset() or "utf-8")
        except (LookupError, UnicodeError):  # many mailers misstate it
            text = content.decode("cp1252", "replace")
        yield from html_blocks(text) if body.get_content_subtype() == "html" else _body(text)
    for each in attachments:
        if each.get_content_type() == "message/rfc822":
            yield from _message_blocks(each.get_content())


def msg_blocks(content: bytes) -> Iterator[Block]:
    from oxmsg import Message

    message = Message.load(io.BytesIO(content))
    headers: dict[str, object] = {"Subject": message.subject, "From": message.sender}
    for number, name in _RECIPIENTS.items():
        people = (p for p in message.recipients if p.properties.int_prop_value(_RECIPIENT_TYPE) == number)
        headers[name] = ", ".join(f"{each.name} <{each.email_address}>" for each in people)
    headers["Date"] = message.sent_date and f"{message.sent_date:%a, %d %b %Y %H:%M:%S %z}"
    yield from _fields(headers, [each.file_name for each in message.attachments])
    yield from html_blocks(message.html_body) if message.html_body else _body(message.body or "")


def _fields(headers: Mapping[str, object], attachments: list[str | None]) -> Iterator[Block]:
    for name, value in {**headers, "Attachments": ", ".join(filter(None, attachments))}.items():
        if text := " ".join(str(value or "").split()):
            yield Block(text, "field", row=name)


def _body(text: str) -> Iterator[Block]:
    return (block._replace(line=0) for block in plain_blocks(text.replace("\r\n", "\n")))
