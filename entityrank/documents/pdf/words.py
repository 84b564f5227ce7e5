"""The words that a reader sees on each page of a PDF. Only this file and page.py use PDFium."""

import ctypes
import math
import re
import threading
import unicodedata
import zlib
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache, partial
from itertools import groupby
from typing import Any

import pypdfium2
from pypdfium2 import raw

from entityrank._runtime import limits
from entityrank.documents.pdf.page import Area, PageMarks, Upright
from entityrank.documents.pdf.runs import PageRuns, Run, runs_of, with_entries
from entityrank.errors import InputError

_FLATE_STREAM = re.compile(rb"stream\r?\n(x.*?)(?:endstream|\Z)", re.DOTALL)
_LINE_END_HYPHEN = "\x02"  # as PDFium marks it
_WORD = re.compile(rf"[^\s\0-\x1f\ufffe]+{_LINE_END_HYPHEN}?")
_POSSIBLE_MARK = re.compile(r"[\d*†‡]|(?<=\d)\w|\w(?!\w)")
_SYMBOL = re.compile("[\x80-\x9f\ue000-\uf8ff]")  # of a font of its own, so most likely a bullet
_LEADER = re.compile(r"(?:\. ?){4,}|_{3,}")
_LIGATURE = re.compile("[\ufb00-\ufb06]")
_BOLD = re.compile(rb"bold|black|demi|cmbx|-medi\b", re.IGNORECASE)
_ACCENTS = {
    **dict(
        zip("`´ˆ˜¯˘˙¨˚˝ˇ", "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c", strict=True)
    ),
    **{"^": "\u0302", "~": "\u0303", "¸": "\u0327", "˛": "\u0328"},
}
_ACCENT = re.compile(f"[{''.join(_ACCENTS)}\u0300-\u0328]")
_STRUCK_FROM, _STRUCK_TO = 0.15, 0.5  # above the baseline, in heights of the text
_MOST_STAMPED_WORDS = 60
_one_at_a_time = threading.Lock()  # PDFium is not safe for threads


def read_pages(content: bytes) -> list[PageRuns]:
    _check_streams(content)
    with _one_at_a_time:
        try:
            document = pypdfium2.PdfDocument(content)
        except pypdfium2.PdfiumError as error:
            if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
                raise InputError("this PDF needs a password; save a copy without one") from None
            raise
        with document:
            if document.get_formtype() == raw.FORMTYPE_XFA_FULL:  # its only page asks for another viewer
                raise InputError(
                    "this PDF is a dynamic XFA form, which only Acrobat shows; print it to a new PDF"
                )
            document.init_forms()
            return [_read_page(page) for page in document]


def _check_streams(content: bytes) -> None:
    """Measure the compressed streams, other than pictures, first: PDFium unpacks whatever it meets."""
    total = 0
    for found in _FLATE_STREAM.finditer(content):
        if b"/Image" not in content[max(found.start() - 400, 0) : found.start()].rpartition(b"endobj")[2]:
            with suppress(zlib.error):
                size = len(zlib.decompressobj().decompress(found[1], limits.MOST_MARKUP_BYTES + 1))
                limits.check_count(size, limits.MOST_MARKUP_BYTES, "a stream", "bytes or more", "split it up")
                limits.check_expansion("", len(content), total := total + size)


def _read_page(page: Any) -> PageRuns:
    layer = _TextLayer(page)
    marks = PageMarks(page, layer.usual_upright())
    areas = (Area(word.left, word.base - word.size, word.right, word.base) for word in layer.words)
    is_scan = (
        len(layer.words) <= _MOST_STAMPED_WORDS and marks.is_scan(list(areas)) and not layer.is_from_ocr()
    )
    words = [] if is_scan else _said_once(layer.unstruck(marks))
    page.close()
    return PageRuns(runs_of(with_entries(words, marks.entries)), is_scan)


class _TextLayer:
    """`words` are in the order of drawing, without leading dots and blanks. What is raised is a word of its own."""

    def __init__(self, page: Any) -> None:
        self._page = page.get_textpage()
        self._handle, self._upright = self._page.raw, cache(partial(Upright, page.get_bbox()))
        self._x, self._y, self._font = ctypes.c_double(), ctypes.c_double(), ctypes.create_string_buffer(200)
        self._box, self._matrix, self._angles = raw.FS_RECTF(), raw.FS_MATRIX(), Counter[float]()
        self._styles: dict[int, tuple[Upright, float, bool]] = {}
        codes = map(partial(raw.FPDFText_GetUnicode, self._handle), range(self._page.count_chars()))
        self._text = "".join([chr(code) if code <= 0x10FFFF else "\ufffd" for code in codes])
        self._text = _LEADER.sub(lambda dots: " " * len(dots[0]), self._with_accents_on_letters())
        self.words, self._spans = list[Run](), list[tuple[int, int]]()
        spans = [found.span() for found in _WORD.finditer(self._text)]
        owners = [self._owner(start) for start, _ in spans]
        for (start, end), owner, following in zip(spans, owners, [*owners[1:], 0], strict=False):
            word = self._word(start, end, owner)
            if owner != following and (
                parts := self._levels(start, end, word, owner)
            ):  # one object has one baseline
                self.words += [self._word(*part) for part in parts]
                self._spans += parts
            else:
                self.words.append(word)
                self._spans.append((start, end))

    def usual_upright(self) -> Upright:
        return self._upright(max(self._angles, key=self._angles.__getitem__, default=0.0))

    def is_from_ocr(self) -> bool:
        """OCR lays its text over the picture, unseen."""
        objects = (raw.FPDFText_GetTextObject(self._handle, start) for start, _ in self._spans)
        return raw.FPDF_TEXTRENDERMODE_INVISIBLE in map(raw.FPDFTextObj_GetTextRenderMode, objects)

    def unstruck(self, marks: PageMarks) -> Iterator[Run]:
        """The words. What is struck out keeps its room, with no text."""
        by_base = sorted(range(len(self.words)), key=lambda number: self.words[number].base)
        bases, strikes = [self.words[number].base for number in by_base], defaultdict[int, list[Area]](list)
        tallest = max((word.size for word in self.words), default=0)
        for area, is_drawn in (
            *((each, False) for each in marks.strikes),
            *((each, True) for each in marks.rules),
        ):
            near = by_base[bisect_left(bases, area.top) : bisect_left(bases, area.bottom + tallest / 2)]
            met = [number for number in near if _crosses(area, self.words[number], is_drawn)]
            if met and (not is_drawn or _ends_with(area, [self.words[number] for number in met])):
                for number in met:
                    strikes[number].append(area)
        for number, word in enumerate(self.words):
            if number not in strikes:
                yield word
                continue
            for is_struck, same in groupby(
                range(*self._spans[number]), partial(self._is_under, strikes[number])
            ):
                part = self._word((places := list(same))[0], places[-1] + 1)
                yield part._replace(text="") if is_struck else part

    def _is_under(self, areas: Sequence[Area], place: int) -> bool:
        letter = self._word(place, place + 1)
        return any(area.left < (letter.left + letter.right) / 2 < area.right for area in areas)

    def _levels(self, start: int, end: int, word: Run, owner: int) -> list[tuple[int, int]]:
        """The parts of a word that stand at different heights, if it has any."""
        if self._owner(end - 1) == owner:
            return []
        upright = self._styles[owner][0]

        def base(place: int) -> float:
            raw.FPDFText_GetCharOrigin(self._handle, place, self._x, self._y)
            return upright.point(self._x.value, self._y.value)[1]

        marks = (found.start() for found in _POSSIBLE_MARK.finditer(self._text, start + 1, end))
        if all(abs(base(place) - word.base) < 0.1 * word.size for place in marks):
            return []
        levels = (list(same) for _, same in groupby(range(start, end), lambda place: round(base(place))))
        return [(places[0], places[-1] + 1) for places in levels]

    def _word(self, start: int, end: int, owner: int = 0) -> Run:
        upright, size, is_bold = self._styles.get(owner) or self._style(start)
        raw.FPDFText_GetCharOrigin(self._handle, start, self._x, self._y)
        raw.FPDFText_GetLooseCharBox(self._handle, end - 1, box := self._box)
        left, base = upright.point(self._x.value, self._y.value)
        x, y = box.right if upright.along > 0 else box.left, box.top if upright.across > 0 else box.bottom
        return Run(
            _spelt(self._text[start:end]), left, max(left, upright.point(x, y)[0]), base, size, is_bold
        )

    def _owner(self, place: int) -> int:
        """The address of the text object that draws this character."""
        return int.from_bytes(raw.FPDFText_GetTextObject(self._handle, place))

    def _style(self, place: int) -> tuple[Upright, float, bool]:
        """The direction, size and boldness, which the characters of one text object share."""
        raw.FPDFText_GetMatrix(self._handle, place, matrix := self._matrix)
        raw.FPDFText_GetFontInfo(self._handle, place, self._font, len(self._font), None)
        size = abs(raw.FPDFText_GetFontSize(self._handle, place)) * math.hypot(matrix.c, matrix.d) or 1
        self._angles[angle := round(math.atan2(matrix.b, matrix.a), 6)] += 1
        style = self._styles[self._owner(place)] = (
            self._upright(angle),
            size,
            bool(_BOLD.search(self._font.value)),
        )
        return style

    def _with_accents_on_letters(self) -> str:
        """TeX draws an accent as a character of its own, over its letter. Each character keeps its number."""
        letters = list(self._text)
        for found in _ACCENT.finditer(self._text):
            at = found.start()
            left, bottom, right, top = self._page.get_charbox(at)
            x, y = (left + right) / 2, (bottom + top) / 2
            for place in (at + step for step in (1, -1, 2, -2, 3, -3) if 0 <= at + step < len(letters)):
                left, bottom, right, top = self._page.get_charbox(place, loose=True)
                is_over = left < x < right and abs(y - (bottom + top) / 2) < top - bottom
                whole = letters[place].replace("ı", "i") + _ACCENTS.get(found[0], found[0])
                if (
                    is_over
                    and letters[place].isalpha()
                    and len(whole := unicodedata.normalize("NFC", whole)) == 1
                ):
                    letters[at], letters[place] = " ", whole
                    break
        return "".join(letters)


def _crosses(area: Area, word: Run, is_drawn: bool) -> bool:
    """An annotation covers the text that it strikes. A drawn line is neither under nor over it."""
    height = (word.base - (area.top + area.bottom) / 2) / word.size
    is_through = (
        _STRUCK_FROM < height < _STRUCK_TO if is_drawn else area.top < word.base - word.size / 3 < area.bottom
    )
    return is_through and area.left < word.right and word.left < area.right


def _ends_with(line: Area, words: Sequence[Run]) -> bool:
    """Whether the line is about as long as the words that it crosses, unlike one of a chart's grid."""
    spare = max(word.size for word in words)
    return (
        min(word.left for word in words) - spare < line.left
        and line.right < max(w.right for w in words) + spare
    )


def _said_once(words: Iterator[Run]) -> list[Run]:
    """Without the second printing that makes a word bold or gives it a shadow."""
    kept, printed = [], dict[tuple[str, int], list[Run]]()
    for word in words:
        level = int(word.base) // 4
        near = printed.get((word.text, level), ())
        if not (near and any(_is_printed_over(each, word) for each in near)):
            kept.append(word)
            for each in (level - 1, level, level + 1):
                printed.setdefault((word.text, each), []).append(word)
    return kept


def _is_printed_over(one: Run, other: Run) -> bool:
    shift = min(one.size / 5, (one.right - one.left) / 2)
    return abs(one.left - other.left) < shift and abs(one.base - other.base) < shift


def _spelt(word: str) -> str:
    if word.isascii():
        return word.replace(_LINE_END_HYPHEN, "-")
    if _SYMBOL.fullmatch(word):
        return "•"
    word = word.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    word = _LIGATURE.sub(lambda found: unicodedata.normalize("NFKC", found[0]), word)
    word = word.replace(_LINE_END_HYPHEN, "-").replace("\xad", "-")  # a soft hyphen that was drawn
    return unicodedata.normalize("NFC", word)
