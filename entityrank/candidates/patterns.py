"""Answers that are known by how they are written: identifiers, addresses, ranges, reasons; and a value's symbols."""

import re
from collections.abc import Iterator

from entityrank.data.example import Span
from entityrank.text.values import Mention, find_values

_CAPITALISED = r"[A-Z][\w.'&-]*"
_AMOUNT = r"[$€£¥]?\d[\d,.:]*(?<![.,:])"
# Each of these is one thing, of which no part is an answer. The first that matches wins.
_ATOMS = {
    "URL": r"(?:https?://|ftp://|www\.)[^\s<>\"]*[\w/]",
    "EMAIL": r"\w[\w.+-]*@\w[\w.-]*\w",
    "PHONE": r"\+\d[\d ().-]{6,18}\d|(?:1[-. ])?(?:\(\d{3}\) ?|\d{3}[-.])\d{3}[-.]\d{4}|0\d{2,4} \d{3,4} ?\d{3,4}",
    "OPTION": r"--[a-zA-Z][\w-]*(?:=[\w-]+)?|-[a-zA-Z]\w{0,3}",
    "PATH": r"(?:~|\.{1,2}|[A-Z]:)?(?:[/\\][\w.-]*\w){2,}/?|~/[\w.-]*\w",
    "VERSION": r"v?\d+(?:\.\d+){2,}(?:-\w+)?|v\d+(?:\.\d+)?",
    "SETTING": r"\.?[A-Za-z]\w+(?:[._][A-Za-z]\w+)+|[a-z]{2,}(?:[A-Z][a-z]+)+",
    "CODE": r"[A-Z]{2}\d\d(?: [A-Z\d]{4}){3,}(?: \d{1,3})?"
    r"|[A-Z]+-?\d[A-Z\d]*(?:[-–/.][A-Z\d]+)*|\d+-\d{5,}|\d+(?:-\d+){3,}|\d{7,}",
}
_STREET = (
    "Street|St|Avenue|Ave|Road|Rd|Boulevard|Blvd|Drive|Dr|Lane|Way|Parkway|Plaza|Square|Place|Court|Highway"
)
_FIRST_LINE = rf"(?:\d+\w? (?:{_CAPITALISED} |\d+\w\w ){{1,5}}(?i:{_STREET})\b|P\.? ?O\.? Box \d+)"
_COMPANY = r"(?i:Inc|Ltd|Limited|LLC|LLP|L\.P|N\.A|Corp|Corporation|Co|Company|GmbH|plc|AG|S\.A|B\.?V)\b"
_REASON = r"because of|because|due (?:\w+ )?to|since|as a result of|so that|in order|so as|reflecting|, as|^(?:. )?as"
# Where one has a group, that is the answer.
_STRETCHES = [
    (kind, re.compile(rf"(?<!\w){rule}(?!\w)"))
    for kind, rule in (
        ("ADDRESS", _FIRST_LINE),
        ("ADDRESS", rf"{_FIRST_LINE}\.?(?:,? (?:{_CAPITALISED}|#?\d[\dA-Z-]*)){{1,9}}(?<!\.)"),
        ("ORG", rf"(?:{_CAPITALISED} (?:& )?){{0,6}}{_CAPITALISED}(?:\.?,? {_COMPANY})+"),
        ("PERSON", r"(?<=/[sS]/) ?([A-Z][\w.'-]*(?: [A-Z][\w.'-]*\b\.?(?!:)){1,2})"),
        ("DATE", r"\d\d?(?:st|nd|rd|th) day of [A-Z]\w+,? \d{4}"),
        ("DATE", r"(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun), \d\d? [A-Z][a-z]{2} \d{4}"),
        ("DATE", r"(?:FY|[Ff]iscal(?: year)?) ?\d{2,4}"),
        ("RANGE", rf"{_AMOUNT}(?: ?[ap]\.?m\.?|%)?(?: to | ?[-–] ?){_AMOUNT}(?: ?[ap]\.?m|%)?"),
        ("RANGE", rf"{_AMOUNT}(?: to | ?[-–] ?){_AMOUNT} [a-z]+s"),
        ("CARDINAL", rf"\({_AMOUNT}\)"),
        ("CARDINAL", _AMOUNT),
        ("REASON", rf"(?i:{_REASON}) ((?:[^ ,;()]+ ){{0,24}}[^ ,;()]*\w)"),
        ("REASON", rf"(?i:{_REASON}) ((?:[^ ;]+ ){{0,24}}[^ ;]*\w)(?=\W*$)"),
        ("", r"(?:means|defined as|such as|including|by(?= \w+ing)) ((?:[^ ;]+ ){0,20}[^ ;]*\w)(?=\W*$)"),
        ("", r"`([^`]+)`"),
        ("", r"[a-z]+(?:-[a-z\d]+)+"),
    )
]
_ATOM = re.compile(
    rf"(?<![\w@/.-])(?:{'|'.join(f'(?P<{kind}>{rule})' for kind, rule in _ATOMS.items())})(?![\w@])"
)
_BRACKETED_ACRONYM = re.compile(r" \((?:\w-)?([A-Z]{2,7})s?\)")
EMOJI = "\u2600-\u27bf\ufe0f\u200d\U0001f000-\U0001faff"
_CORE = re.compile(rf"[^\s{EMOJI}](?:.*[^\s{EMOJI}])?", re.DOTALL)
_SIGNS_BEFORE = re.compile(r"(?:(?<![^\s(*=:])[-+−–])?(?:(?:\b(?:US|[AC]))?[$€£¥₹][-−]?)?$")
_SIGNS_AFTER = re.compile(r"(?<=\d)(?:%|°[CF]?|[$€£](?!\d))|(?<=\w)(?:\+\+|[+#])(?!\w)")
_CLOSING_STOP = re.compile(r"(?:(?<![\w.])[A-Z]|[\d+#%])\.$")


def whole_value(text: str, span: Span, closing: int) -> Span:
    """The span with the sign, currency and unit that touch it, and without emoji or the full stop at `closing`.

    >>> text = "It was -5% in C#."
    >>> [text[slice(*whole_value(text, span, 17))] for span in [(8, 9), (14, 15), (14, 17)]]
    ['-5%', 'C#', 'C#']
    """
    start, end = span
    if not text[start:end].isascii() and (core := _CORE.search(text, start, end)):
        start, end = core.span()
    if (text[start].isdigit() or text[start] in "$€£¥₹") and (
        signs := _SIGNS_BEFORE.search(text, max(start - 5, 0), start)
    ):
        start = signs.start()
    if signs := _SIGNS_AFTER.match(text, end):
        return start, signs.end()
    return start, end - bool(end == closing and _CLOSING_STOP.search(text, start, end))


def find_atoms(text: str) -> list[Mention]:
    """
    >>> [kind for _, kind in find_atoms("Mail bugs@example.org about --dry-run in 2.4.1 (ABC-12).")]
    ['EMAIL', 'OPTION', 'VERSION', 'CODE']
    """
    return [Mention(found.span(), found.lastgroup or "") for found in _ATOM.finditer(text)]


def find_patterns(text: str) -> Iterator[Mention]:
    """The values of one sentence, which may overlap. A later one knows its type better than an earlier."""
    for kind, rule in _STRETCHES:
        yield from (Mention(found.span(found.lastindex or 0), kind) for found in rule.finditer(text))
    for found in _BRACKETED_ACRONYM.finditer(text):  # the few words that it may stand for
        words = list(re.finditer(r"\S+", text[: found.start()]))
        yield from (Mention((word.start(), found.start()), "") for word in words[-len(found[1]) - 2 : -1])
    for spots in find_values(text):
        yield from spots
