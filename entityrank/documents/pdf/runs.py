"""The words of a PDF's page, joined into runs and lines."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from entityrank.documents.blocks import Box
from entityrank.documents.forms import BOXES
from entityrank.documents.grid import is_amount
from entityrank.documents.raised import LOWERED, RAISED, joined
from entityrank.documents.wrapping import ITEM, stops_mid_sentence

_STRETCHED = re.compile(r"[a-z]{2},?$")
_BOX = re.compile(f"[{BOXES}]")
_PLEADING_LINES = 20


class Run(NamedTuple):
    """Words on one line with no wide gap. `base` grows down the page, and `size` is the text's height."""

    text: str
    left: float
    right: float
    base: float
    size: float
    is_bold: bool
    is_entry: bool = False  # typed into a form, or onto the page

    def is_level_with(self, other: "Run") -> bool:
        return abs(self.base - other.base) < 0.5 * max(self.size, other.size)

    def joined(self, other: "Run", space: str = " ") -> "Run":
        longer = other if len(other.text) > len(self.text) else self  # not a raised or dropped character
        text, is_bold = f"{self.text}{space}{other.text}", self.is_bold and other.is_bold
        return Run(text, self.left, max(self.right, other.right), longer.base, longer.size, is_bold)

    def box(self, page: int) -> Box:
        edges = self.left, self.base - 0.8 * self.size, self.right, self.base + 0.2 * self.size
        return Box(page, *map(round, edges))


Line = list[Run]  # from left to right


class PageRuns(NamedTuple):
    """The runs are in the order of drawing. Those of a scan are only what was typed onto it."""

    runs: list[Run]
    is_scan: bool


def lines_of(runs: Sequence[Run]) -> list[Line]:
    lines: list[Line] = []
    for run in sorted(runs, key=lambda run: run.base):
        if lines and run.is_level_with(lines[-1][0]):
            lines[-1].append(run)
        else:
            lines.append([run])
    return [sorted(line, key=lambda run: run.left) for line in lines]


def with_entries(words: list[Run], entries: Iterable[tuple[str, Sequence[float]]]) -> list[Run]:
    """Each entry as if it had been printed in its box: level with its label, and drawn straight after that."""
    added, usual = defaultdict[int, list[Run]](list), None
    for text, (left, top, right, bottom) in entries:
        usual = size = usual or median([word.size for word in words] or [10])
        lines = [" ".join(line.split()) for line in text.splitlines() if line.strip()]
        base = top + size if bottom - top > 3 * size or len(lines) > 1 else (top + bottom) / 2 + size / 3
        level = [n for n, word in enumerate(words) if abs(word.base - base) < max(size, word.size) * 0.8]
        earlier = [n for n in level if words[n].left < left]
        if earlier:
            after = max(earlier, key=lambda n: words[n].left)
            base, place = words[after].base, after + 1
        elif level:
            place = min(level, key=lambda n: words[n].left)
            base = words[place].base
        else:
            above = (n for n, word in enumerate(words) if word.base < base)
            place = 1 + max(above, key=lambda n: (round(words[n].base), n), default=-1)
        added[place] += [
            Run(line, left, right, base + 1.2 * size * n, size, False, not _BOX.fullmatch(line))
            for n, line in enumerate(lines)
        ]
    for place in sorted(added, reverse=True):
        words[place:place] = sorted(added[place], key=lambda run: (round(run.base / run.size), run.left))
    return words


def runs_of(words: Iterable[Run]) -> list[Run]:
    runs, pieces = list[Run](), list[list[tuple[str, int]]]()
    for word in words:
        last = runs[-1] if runs else word
        gap = (word.left - last.right) / max(last.size, word.size)
        rise = _rise(last, word, gap) if word.base != last.base else 0
        space = " " if gap > 0.05 else ""
        if rise:
            runs[-1] = last.joined(word, "")._replace(base=last.base, size=last.size)
            pieces[-1] += [(space * (gap > 0.2), 0), (word.text, rise)]
        elif runs and word.is_level_with(last) and -1 < gap < _widest_space(last, word, gap):
            if (
                last.size < 0.8 * word.size and last.base < word.base and last.text.isalnum()
            ):  # a note's own mark
                space = " " * (word.text[:1] not in "/⁄")
            runs[-1] = last.joined(word, space)
            pieces[-1].append((space + word.text, 0))
        else:
            runs.append(word)
            pieces.append([(word.text, 0)])
    for number, own in enumerate(pieces):
        if any(rise or not text.strip() for text, rise in own):  # or struck out
            text = " ".join(joined(piece for piece in own if piece[0]).split())
            runs[number] = runs[number]._replace(text=text.strip(".,;:") and text)
    return _without_line_numbers([run for run in runs if run.text])


def _rise(last: Run, word: Run, gap: float) -> int:
    """Whether the word is raised or lowered at the end of the run."""
    rise, is_small = (last.base - word.base) / last.size, word.size < 0.8 * last.size
    is_near = -0.5 < gap < (0.7 if is_small and word.text.isdigit() else 0.15)
    is_apart = (0.1 if is_small else 0.2) < abs(rise) < 0.7 and word.size < 1.01 * last.size
    return (RAISED if rise > 0 else LOWERED) if is_near and is_apart and (rise > 0 or gap < 0.15) else 0


def _widest_space(last: Run, word: Run, gap: float) -> float:
    """In heights of the text. A wider gap parts columns."""
    if word.is_entry or last.is_entry:  # apart from its label, but within its sentence
        is_within = last.text.count(" ") > 2 and last.text[-1] not in ":?" and not last.is_entry
        return 1.0 if is_within or word.text[:1].islower() or word.text.startswith((",", ".")) else -1
    if gap < 0.35:
        return 0.35
    if _BOX.fullmatch(word.text):  # a line of options is one run, but a table's column of boxes stays apart
        return 0 if _BOX.fullmatch(last.text[-1:]) else 15 if _BOX.search(last.text) else 1.5
    if _BOX.fullmatch(last.text[-1:]):
        return 3
    if is_amount(word.text):
        return 0.35 if is_amount(last.text) and word.text[0] != "(" else 0.7
    if ITEM.fullmatch(last.text):
        return 4
    is_stretched = word.text.isalpha() and word.text.islower() and _STRETCHED.search(last.text[-3:])
    return 1.1 if is_stretched else 0.7  # a space, stretched to fill its line


def _without_line_numbers(runs: list[Run]) -> list[Run]:
    """Those of a transcript, bill or manuscript stand alone in a margin, and count by ones or fives."""
    numbers = [run for run in runs if run.text.isdecimal() and len(run.text) < 6]
    others = set(runs).difference(numbers) if len(numbers) > 2 else ()
    for margin in _margins(numbers, others) if others else ():
        steps = {int(below.text) - int(above.text) for above, below in pairwise(margin)}
        rest = set(runs).difference(margin)
        if len(margin) > 2 and steps in ({1}, {5}) and _count_lines(margin, lines_of(list(rest))):
            runs = [run for run in runs if run in rest]
    return runs


def _margins(numbers: Sequence[Run], others: Iterable[Run]) -> Iterator[list[Run]]:
    """The numbers to the left of all else that is level with any of them, and those to the right, from the top."""
    for side in (1, -1):
        outermost = min(numbers, key=lambda run: side * run.left)
        column = [run for run in numbers if abs(run.right - outermost.right) < 1.5 * run.size]
        top, bottom = min(run.base for run in column), max(run.base for run in column)
        beside = [run for run in others if top - 3 * run.size < run.base < bottom + run.size]
        if all(run.left > outermost.right if side > 0 else run.right < outermost.left for run in beside):
            yield sorted(column, key=lambda run: run.base)


def _count_lines(numbers: Sequence[Run], lines: Sequence[Line]) -> bool:
    """Whether they count lines, and not rows or clauses: sentences run on past them, or they fill the page evenly."""
    numbered = [n for n, line in enumerate(lines) if any(map(line[0].is_level_with, numbers))]
    if 2 * sum(len(lines[n]) > 2 or is_amount(lines[n][-1].text) for n in numbered) > len(numbered):
        return False
    steps = [below.base - above.base for above, below in pairwise(numbers)]
    if len(numbers) >= _PLEADING_LINES and max(steps) < 1.1 * min(steps) and numbers[0].text == "1":
        return True
    are_cut = [
        len(lines[n - 1][-1].text) > 30 and stops_mid_sentence(lines[n - 1][-1].text, lines[n][0].text)
        for n in numbered
        if n
    ]
    return 3 * sum(are_cut) >= len(numbered) > 0
