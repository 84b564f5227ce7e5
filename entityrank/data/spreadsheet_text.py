"""The one guard that keeps a spreadsheet from running a CSV file's text as a formula."""

import re

# No spreadsheet runs a negative amount.
_LOOKS_ACTIVE = r"^[-=+@＝＋－＠\s]"
_HARMLESS = r"^-[$£€]?[0-9][0-9,.]*%?$"


def inert(text: str) -> str:
    """With an apostrophe in front, if it needs one.

    >>> inert("=1+1"), inert("-5%"), without_guard(inert("+44 20"))
    ("'=1+1", '-5%', '+44 20')
    """
    return f"'{text}" if re.match(_LOOKS_ACTIVE, text) and not re.fullmatch(_HARMLESS, text) else text


def without_guard(text: str) -> str:
    return text[1:] if inert(text[1:]) == text else text
