"""A PDF's text layer, as runs of words with their places on the page."""

import ctypes
import math
import re
import threading
import unicodedata
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

from entityrank.documents.grid import is_amount
from entityrank.documents.wrapping import ITEM, raised
from entityrank.errors import InputError

_LINE_END_HYPHEN = "\x02"  # as PDFium marks it
_WORD = re.compile(rf"[^\s\0-\x1f\ufffe]+{_LINE_END_HYPHEN}?")
_SYMBOL = re.compile("[\x80-\x9f\ue000-\uf8ff]")  # of a font of its own, so most likely a bullet
_LEADER = re.compile(r"(?:\. ?){4,}")
_LIGATURE = re.compile("[\ufb00-\ufb06]")
_BOLD = re.compile(rb"bold|black|demi|cmbx|-medi\b", re.IGNORECASE)
_one_at_a_time = threading.Lock()  # PDFium is not safe for threads


class Run(NamedTuple):
    """Words on one line with no wide gap. `base` grows down the page, and `size` is the text's height."""

    text: str
    left: float
    right: float
    base: float
    size: float
    is_bold: bool

    def is_level_with(self, other: "Run") -> bool:
        return abs(self.base - other.base) < 0.5 * max(self.size, other.size)

    def joined(self, other: "Run", space: str = " ") -> "Run":
        longer = other if len(other.text) > len(self.text) else self  # not a raised or dropped character
        text, is_bold = f"{self.text}{space}{other.text}", self.is_bold and other.is_bold
        return Run(text, self.left, max(self.right, other.right), longer.base, longer.size, is_bold)


def page_runs(content: bytes) -> Iterator[list[Run] | None]:
    """Each page's runs, in the order in which they are drawn, or None if it has pictures and no text."""
    import pypdfium2

    with _one_at_a_time:
        try:
            document = pypdfium2.PdfDocument(content)
        except pypdfium2.PdfiumError as error:
            if error.err_code in (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY):
                raise InputError("this PDF needs a password; save a copy without one") from None
            raise
        with document:
            for page in document:
                runs = _runs(_words(page.get_textpage()))
                yield None if not runs and any(page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE])) else runs
                page.close()


def _runs(words: Iterator[Run]) -> list[Run]:
    runs: list[Run] = []
    for word in words:
        last = runs[-1] if runs else word
        gap = (word.left - last.right) / max(last.size, word.size)
        if not (runs and word.is_level_with(last) and -1 < gap < _widest_space(last.text, word.text)):
            runs.append(word)
        elif word.text.isdigit() and word.size < 0.8 * last.size and word.base < last.base - 0.1 * last.size:
            runs[-1] = last.joined(word._replace(text=raised(last.text, word.text)), "")
        else:
            runs[-1] = last.joined(word, " " if gap > 0.05 else "")
    return runs


def _widest_space(before: str, word: str) -> float:
    """In heights of the text. A wider gap parts columns."""
    if is_amount(word):
        return 0.35 if is_amount(before) and word[0] != "(" else 0.7
    if ITEM.fullmatch(before):
        return 4
    is_stretched = (
        word.isalpha() and word.islower() and re.search(r"[a-z]{2},?$", before[-3:])
    )  # to fill its line
    return 1.1 if is_stretched else 0.7


def _words(page: Any) -> Iterator[Run]:
    """Without the dots that lead to a figure. Small digits at a word's end are a word of their own."""
    from pypdfium2 import raw

    handle, box, matrix, font = page.raw, raw.FS_RECTF(), raw.FS_MATRIX(), ctypes.create_string_buffer(200)
    x, y = ctypes.c_double(), ctypes.c_double()

    def size_at(number: int) -> float:
        raw.FPDFText_GetMatrix(handle, number, matrix)
        return abs(raw.FPDFText_GetFontSize(handle, number)) * math.hypot(matrix.c, matrix.d) or 1

    text = "".join(chr(min(raw.FPDFText_GetUnicode(handle, n), 0x10FFFF)) for n in range(page.count_chars()))
    for word in _WORD.finditer(text := _LEADER.sub(lambda dots: " " * len(dots[0]), text)):
        cut = word.end()
        while (
            cut > word.start() and text[cut - 1].isdigit() and size_at(cut - 1) < 0.8 * size_at(word.start())
        ):
            cut -= 1
        for start, end in pairwise(sorted({word.start(), cut, word.end()})):
            size = size_at(start)
            raw.FPDFText_GetCharOrigin(handle, start, x, y)
            raw.FPDFText_GetLooseCharBox(handle, end - 1, box)
            raw.FPDFText_GetFontInfo(handle, start, font, len(font), None)
            # Measured along the writing, so that a page set sideways reads like any other.
            angle = math.atan2(matrix.b, matrix.a)
            along, across = math.cos(angle), math.sin(angle)
            right = max(box.left * along, box.right * along) + max(box.top * across, box.bottom * across)
            left, base = x.value * along + y.value * across, x.value * across - y.value * along
            yield Run(
                _spelt(text[start:end]), left, max(left, right), base, size, bool(_BOLD.search(font.value))
            )


def _spelt(word: str) -> str:
    if _SYMBOL.fullmatch(word):
        return "•"
    if not word.isascii():
        word = word.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        word = _LIGATURE.sub(lambda found: unicodedata.normalize("NFKC", found[0]), word)
    return word.replace(_LINE_END_HYPHEN, "-").replace("\xad", "-")  # a soft hyphen that was drawn
