"""Text without the accidents of its typing: by token, as a whole, or with the way back to the original."""

import re
import unicodedata
from bisect import bisect_right

from entityrank.data.example import Span

TREEBANK_BRACKETS = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}
_QUOTES = dict.fromkeys("“”„", '"') | dict.fromkeys("‘’", "'")
_INVISIBLE = "\ufeff\u200b\u200e\u200f\xad"
_SAME_LENGTH = str.maketrans(_QUOTES | dict.fromkeys("‐‑", "-"))
_IN_A_TOKEN = str.maketrans(_QUOTES | {"—": "--", "–": "-"})
_TYPEWRITTEN = _QUOTES | dict.fromkeys("—–", "--") | dict.fromkeys(_INVISIBLE, "") | {"…": "..."}
_TYPESET = re.compile(f"[{''.join(_TYPEWRITTEN)}]")
_IRREGULAR = re.compile(rf"\s{{2,}}|[^\S ]|[{_INVISIBLE}]+|\w[\u0300-\u036f]+|[\ufb00-\ufb06\ud800-\udfff]")


def plain_spelling(spelling: str) -> str:
    """A token's spelling without typographic variation."""
    if spelling.isascii():
        return TREEBANK_BRACKETS.get(spelling, spelling)
    return unicodedata.normalize("NFKC", spelling).translate(_IN_A_TOKEN)


def typewritten(text: str) -> str:
    """The text as the Penn Treebank would type it, however it was typeset or saved. Offsets change."""
    if not text.isascii():
        text = _TYPESET.sub(lambda found: _TYPEWRITTEN[found[0]], unicodedata.normalize("NFC", text))
    return text.replace("\r\n", "\n").replace("\r", "\n")


class PlainText:
    """`text` has straight quotes, composed accents and single spaces. A line of it is a paragraph.

    >>> plain = PlainText("Ada  King’s\\r\\nplan")
    >>> plain.text, plain.original((4, 8))
    ("Ada King's plan", (5, 9))
    """

    def __init__(self, text: str) -> None:
        # From each place in `_places` on, the original is ahead by that item of `_shifts`.
        self._places, self._shifts = [0], [0]
        self.text = _IRREGULAR.sub(self._rewrite, text if text.isascii() else text.translate(_SAME_LENGTH))

    def original(self, span: Span) -> Span:
        start, end = (place + self._shifts[bisect_right(self._places, place) - 1] for place in span)
        return start, end

    def _rewrite(self, found: re.Match[str]) -> str:
        written = found[0]
        if written.isspace():
            plain = "\n" if len(f"{written}.".splitlines()) > 2 else " "
        else:
            plain = unicodedata.normalize("NFKC", written.strip(_INVISIBLE)).encode(errors="replace").decode()
        if len(plain) != len(written):
            self._shifts.append(self._shifts[-1] + len(written) - len(plain))
            self._places.append(found.end() - self._shifts[-1])
        return plain
