"""What a PDF's page holds besides its text: entries in its form, lines that strike text out, and scans."""

import ctypes
import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from pypdfium2 import PdfImage, PdfMatrix, raw

from entityrank.documents.forms import TICKED, UNTICKED

_THICKEST_STRIKE = 3.5  # in points
_MOST_SEGMENTS, _DEEPEST = 500, 8  # of a path that is searched for lines; of forms within forms
_UNSEEN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW
_MARGIN = 0.1  # of the page
_LEAST_PICTURE, _LEAST_SCAN = 0.05, 0.4  # shares of the page
_LEAST_OUTLINES = 200  # paths, on a page whose letters are drawn as shapes


class Area(NamedTuple):
    """In points from the top left of the page, once that is turned so that its writing is upright."""

    left: float
    top: float
    right: float
    bottom: float

    @property
    def size(self) -> float:
        return (self.right - self.left) * (self.bottom - self.top)


class Upright:
    """From a page's own coordinates to those of writing at some angle, so that a sideways page reads like any other."""

    def __init__(self, bounds: Sequence[float], angle: float) -> None:
        self.along, self.across, self._left, self._top = math.cos(angle), math.sin(angle), 0.0, 0.0
        self._left, self._top, _, _ = self.area(*bounds)
        self.page = self.area(*bounds)

    def point(self, x: float, y: float) -> tuple[float, float]:
        return x * self.along + y * self.across - self._left, x * self.across - y * self.along - self._top

    def area(self, left: float, bottom: float, right: float, top: float) -> Area:
        xs, ys = zip(*(self.point(x, y) for x in (left, right) for y in (bottom, top)), strict=True)
        return Area(min(xs), min(ys), max(xs), max(ys))


class PageMarks:
    """`entries` are what was typed or ticked, each with its box. `strikes` are annotations, and `rules` thin lines."""

    def __init__(self, page: Any, upright: Upright) -> None:
        self._page, self._upright, self._paths = page, upright, 0
        self.entries, self.strikes, self.rules = list[tuple[str, Area]](), list[Area](), list[Area]()
        self._pictures: list[tuple[Area, Any]] = []
        self._read_objects(page.raw, raw.FPDFPage_CountObjects, raw.FPDFPage_GetObject, ())
        for number in range(raw.FPDFPage_GetAnnotCount(page)):
            annotation = raw.FPDFPage_GetAnnot(page, number)
            if not raw.FPDFAnnot_GetFlags(annotation) & _UNSEEN:
                self._read_annotation(annotation)
            raw.FPDFPage_CloseAnnot(annotation)

    def is_scan(self, words: Sequence[Area]) -> bool:
        """Whether the page is a picture, on which these few words are at most a stamp or a page number."""
        page = self._upright.page
        covered = sum(area.size for area, _ in self._pictures) / (page.size or 1)
        if all(
            word.bottom < _MARGIN * page.bottom or word.top > (1 - _MARGIN) * page.bottom for word in words
        ):
            return covered > _LEAST_PICTURE * bool(words) or self._paths > _LEAST_OUTLINES
        own_lines = len({round(word.bottom / 4) for word in words})
        return covered > _LEAST_SCAN and self._pictured_lines() > 3 * own_lines

    def _pictured_lines(self) -> int:
        """How many lines of ink on paper the pictures show. A photograph or a slide's background has few."""
        count = 0
        for _, handle in sorted(self._pictures, key=lambda each: -each[0].size)[:50]:
            pixels = np.atleast_3d(PdfImage(handle, page=self._page).get_bitmap().to_numpy())[..., :3]
            step = max(len(pixels) // 1000, 1)
            grey = pixels[::step, ::step].min(axis=2)
            is_ink = grey < 0.6 * (paper := np.median(grey))
            if paper > 120:
                shares = (is_ink.mean(axis=axis) for axis in (0, 1))  # it may lie on its side
                count += max(int(np.sum(np.diff(each > each.min() + 0.01))) // 2 for each in shares)
        return count

    def _read_objects(self, holder: Any, count: Any, get: Any, matrices: tuple[PdfMatrix, ...]) -> None:
        """`matrices` lead from the holder's coordinates to the page's."""
        for number in range(count(holder)):
            kind = raw.FPDFPageObj_GetType(handle := get(holder, number))
            if kind == raw.FPDF_PAGEOBJ_PATH:
                self._paths += 1
                self.rules += filter(_is_rule, self._path_parts(handle, matrices))
            elif kind == raw.FPDF_PAGEOBJ_IMAGE:
                self._pictures.append((self._area(_bounds(handle), matrices), handle))
            elif kind == raw.FPDF_PAGEOBJ_FORM and len(matrices) < _DEEPEST:
                within = _matrix(handle), *matrices
                self._read_objects(handle, raw.FPDFFormObj_CountObjects, raw.FPDFFormObj_GetObject, within)

    def _path_parts(self, path: Any, matrices: tuple[PdfMatrix, ...]) -> Iterator[Area]:
        """One path may draw several lines."""
        count, whole = raw.FPDFPath_CountSegments(path), self._area(_bounds(path), matrices)
        if _is_rule(whole) or count in (2, 5) or count > _MOST_SEGMENTS:  # a line or a rectangle
            yield whole
            return
        x, y, parts = ctypes.c_float(), ctypes.c_float(), list[list[tuple[float, float]]]()
        for number in range(count):
            segment = raw.FPDFPath_GetPathSegment(path, number)
            if not parts or raw.FPDFPathSegment_GetType(segment) == raw.FPDF_SEGMENT_MOVETO:
                parts.append([])
            raw.FPDFPathSegment_GetPoint(segment, x, y)
            parts[-1].append((x.value, y.value))
        for xs, ys in (zip(*points, strict=True) for points in parts):
            yield self._area((min(xs), min(ys), max(xs), max(ys)), (_matrix(path), *matrices))

    def _area(self, bounds: Sequence[float], matrices: tuple[PdfMatrix, ...] = ()) -> Area:
        for matrix in matrices:
            bounds = matrix.on_rect(*bounds)
        return self._upright.area(*bounds)

    def _read_annotation(self, annotation: Any) -> None:
        kind, box = raw.FPDFAnnot_GetSubtype(annotation), raw.FS_RECTF()
        raw.FPDFAnnot_GetRect(annotation, box)
        area, text = self._area((box.left, box.bottom, box.right, box.top)), ""
        if kind == raw.FPDF_ANNOT_STRIKEOUT:
            self.strikes += list(map(self._area, _quadrilaterals(annotation))) or [area]
        elif kind == raw.FPDF_ANNOT_LINE:
            start, end = raw.FS_POINTF(), raw.FS_POINTF()
            raw.FPDFAnnot_GetLine(annotation, start, end)
            self.rules += filter(_is_rule, [self._area((start.x, start.y, end.x, end.y))])
        elif kind == raw.FPDF_ANNOT_FREETEXT:
            text = _string(raw.FPDFAnnot_GetStringValue, annotation, b"Contents")
        elif kind == raw.FPDF_ANNOT_WIDGET and self._page.formenv:
            text = _field_value(self._page.formenv.raw, annotation)
        if text.strip():
            self.entries.append((text, area))


def _field_value(form: Any, widget: Any) -> str:
    """As it is shown: a choice by its wording, and a password not at all."""
    kind = raw.FPDFAnnot_GetFormFieldType(form, widget)
    if kind in (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON):
        return TICKED if raw.FPDFAnnot_IsChecked(form, widget) else UNTICKED
    value = _string(raw.FPDFAnnot_GetFormFieldValue, form, widget)
    if kind in (raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX):
        options = range(raw.FPDFAnnot_GetOptionCount(form, widget))
        chosen = (number for number in options if raw.FPDFAnnot_IsOptionSelected(form, widget, number))
        return (
            ", ".join(_string(raw.FPDFAnnot_GetOptionLabel, form, widget, each) for each in chosen) or value
        )
    is_secret = raw.FPDFAnnot_GetFormFieldFlags(form, widget) & raw.FPDF_FORMFLAG_TEXT_PASSWORD
    return value if kind == raw.FPDF_FORMFIELD_TEXTFIELD and not is_secret else ""


def _string(get: Callable[..., int], *arguments: Any) -> str:
    buffer = (ctypes.c_ushort * (get(*arguments, None, 0) // 2))()
    get(*arguments, buffer, ctypes.sizeof(buffer))
    return bytes(buffer)[:-2].decode("utf-16-le", "replace")


def _quadrilaterals(annotation: Any) -> Iterator[tuple[float, float, float, float]]:
    corners = raw.FS_QUADPOINTSF()
    for number in range(raw.FPDFAnnot_CountAttachmentPoints(annotation)):
        raw.FPDFAnnot_GetAttachmentPoints(annotation, number, corners)
        xs, ys = ([getattr(corners, f"{axis}{n}") for n in range(1, 5)] for axis in "xy")
        yield min(xs), min(ys), max(xs), max(ys)


def _bounds(handle: Any) -> list[float]:
    edges = [ctypes.c_float() for _ in range(4)]
    raw.FPDFPageObj_GetBounds(handle, *edges)
    return [edge.value for edge in edges]


def _matrix(handle: Any) -> PdfMatrix:
    raw.FPDFPageObj_GetMatrix(handle, matrix := raw.FS_MATRIX())
    return PdfMatrix.from_raw(matrix)


def _is_rule(area: Area) -> bool:
    return area.bottom - area.top < min(_THICKEST_STRIKE, (area.right - area.left) / 2)
