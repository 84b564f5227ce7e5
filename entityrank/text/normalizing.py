"""Text without the accidents of its typing, and the way back to the original."""

import re
import unicodedata
from bisect import bisect_right

from entityrank.data.example import Span

_SAME_LENGTH = str.maketrans(dict.fromkeys("“”„", '"') | dict.fromkeys("‘’", "'") | dict.fromkeys("‐‑", "-"))
_INVISIBLE = "\ufeff\u200b\u200e\u200f\xad"
_IRREGULAR = re.compile(rf"\s{{2,}}|[^\S ]|[{_INVISIBLE}]+|\w[\u0300-\u036f]+|[\ufb00-\ufb06\ud800-\udfff]")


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
