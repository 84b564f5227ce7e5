"""The one error that means "your input", as opposed to "our bug", and how users' text is shown in messages."""

import re

# What a terminal would obey rather than show, and lone surrogates, which cannot be written.
_UNPRINTABLE = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


class InputError(ValueError):
    """A file, record or argument that cannot be used. The message gives the place, cause and remedy."""

    def __str__(self) -> str:
        return escaped(super().__str__())


def escaped(text: str) -> str:
    """The text with every control character but the line feed spelled out."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def printable(text: str) -> str:
    """The text on one line, with control characters spelled out."""
    return escaped(" ".join(text.split()))
