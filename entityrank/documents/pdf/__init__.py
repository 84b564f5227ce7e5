"""The blocks of a PDF."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, chain, pairwise
from statistics import median

from entityrank.documents.blocks import LEAST_HEADING, NOTICE, PAGE_BREAK, Block
from entityrank.documents.forms import chosen
from entityrank.documents.labels import Form
from entityrank.documents.pdf.layout import CAPTION, PageTable, parts
from entityrank.documents.pdf.long_tables import with_tables_joined
from entityrank.documents.pdf.runs import Line, Run, lines_of
from entityrank.documents.tables import table_blocks
from entityrank.documents.wrapping import (
    BROKEN_WORD,
    HAN_BREAK,
    ITEM,
    PAGE_NUMBER,
    SENTENCE_END,
    first_word,
    is_unfinished,
    runs_on,
    stops_mid_sentence,
    word_mender,
)
from entityrank.errors import InputError

_MARGIN_LINES = 2
_MOST_PAGES_APART = 3
_LONGEST_HEADING = 150
_SCAN = "a scan or a picture, which was not read; run it through OCR first"
_NEXT_LINE = "\0"  # marks where a line starts, while words are mended


def pdf_blocks(content: bytes) -> Iterator[Block]:
    from entityrank.documents.pdf.words import read_pages  # PDFium is slow to import

    read = read_pages(content)
    pages = [page.runs for page in read]
    if not any(pages):
        raise InputError("this PDF holds no text; if it is a scan, run it through OCR first")
    yield from (Block(_SCAN, NOTICE, page=number) for number, page in enumerate(read, 1) if page.is_scan)
    running = list(_running_lines(pages))
    yield from _margins(running)
    body = _body(
        [[run for run in runs if run not in apart] for runs, apart in zip(pages, running, strict=True)]
    )
    mended = word_mender("\n\n".join(block.text for block in body))
    yield from chosen(_run_together(block, mended) for block in body)


def _run_together(block: Block, mended: Callable[[re.Match[str]], str]) -> Block:
    """The block on one line, with its broken words mended and its line breaks noted."""

    def whole(word: re.Match[str]) -> str:
        return (
            mended(word).removesuffix(word[3]) + _NEXT_LINE + word[3] + PAGE_BREAK * (PAGE_BREAK in word[0])
        )

    text = block.text
    if len(block.boxes) < 2:
        return block
    if block.breaks:  # of a cell
        text = "\n".join(text[start:end].rstrip() for start, end in pairwise([0, *block.breaks, len(text)]))
    text = HAN_BREAK.sub(_NEXT_LINE, BROKEN_WORD.sub(whole, text))
    lines = (
        text.replace(f"{PAGE_BREAK}\n", PAGE_BREAK + _NEXT_LINE)
        .replace("\n", f" {_NEXT_LINE}")
        .split(_NEXT_LINE)
    )
    return block._replace(text="".join(lines), breaks=tuple(accumulate(map(len, lines[:-1]))))


def _body(pages: Sequence[list[Run]]) -> list[Block]:
    sizes = Counter[float]()
    for run in chain.from_iterable(pages):
        sizes[round(run.size, 1)] += len(run.text)
    usual_size = max(sizes, key=sizes.__getitem__) or 1
    # Notes, captions and tables may come between the parts of a paragraph, but seldom in its size.
    blocks, latest_by_size = list[Block](), dict[int, int]()
    for part in with_tables_joined(part for page, runs in enumerate(pages, 1) for part in parts(runs, page)):
        if isinstance(part, PageTable | Form):
            blocks += part.blocks() if isinstance(part, Form) else table_blocks(part.rows)
            continue
        for number, lines in enumerate(_paragraphs(part.lines)):
            block, size = _block(lines, part.page, usual_size), round(2 * lines[-1].size)
            if not CAPTION.match(block.text):
                at = latest_by_size.get(size)
                if at is not None and (
                    whole := _joined(blocks[at], block, not number and at == len(blocks) - 1)
                ):
                    blocks[at] = whole
                    continue
                latest_by_size[size] = len(blocks)
            blocks.append(block)
    return blocks


def _margins(running: Sequence[list[Run]]) -> Iterator[Block]:
    """A running header is said once, since it may be all that names the document. Its variants rank lower."""
    said, wordings = set[str](), set[str]()
    for page, runs in enumerate(running, 1):
        for run in (run for run in runs if run.text not in said):
            if re.search(r"[^\W\d]", text := run.text) and not re.fullmatch(PAGE_NUMBER, text):
                wording = re.sub(r"\d", "", text)
                yield Block(
                    text,
                    "navigation" if wording in wordings else "paragraph",
                    page=page,
                    boxes=(run.box(page),),
                )
                said.add(text)
                wordings.add(wording)


def _running_lines(pages: Sequence[list[Run]]) -> Iterator[list[Run]]:
    """Each page's number, and the lines at its top and foot that other pages have in the same place."""
    edges = [[_outside_tables(lines), _outside_tables(lines[::-1])] for lines in map(lines_of, pages)]
    seen = Counter(
        key
        for n, both in enumerate(edges)
        for key in {k for edge in both for line in edge for k in _keys(line, n)}
    )
    enough = 2 if len(pages) < 6 else 3
    for number, both in enumerate(edges):
        running = []
        for edge in both:
            for line in edge:  # from the outside in
                is_number = len(line) == 1 and line is edge[0] and re.fullmatch(PAGE_NUMBER, line[0].text)
                if not is_number and all(seen[key] < enough for key in _keys(line, number)):
                    break
                running += line
        yield running if len(running) < len(pages[number]) else []


def _outside_tables(lines: Sequence[Line]) -> list[Line]:
    """The first lines, up to one that is a row like the next two, or the rest of a cell in the next."""
    for number in range(min(_MARGIN_LINES, len(lines) - 2)):
        line, second, third = lines[number : number + 3]
        step = abs(second[0].base - line[0].base)
        is_row = 1 < len(line) == len(second) == len(third) and step < 1.6 * abs(
            third[0].base - second[0].base
        )
        if is_row or (len(line) < len(second) > 2 and step < 1.4 * line[0].size):
            return list(lines[:number])
    return list(lines[:_MARGIN_LINES])


def _keys(line: list[Run], page: int) -> Iterator[tuple[int, str]]:
    """What stays the same from page to page: the words, with any one number counted from the page's."""
    text, base = " ".join(run.text for run in line), round(line[0].base / 4)
    if len(line) < 3:  # more is a table's header
        yield base, text
    for number in re.finditer(r"(?<![\d.,])\d{1,4}(?![\d.,])", text[:200]):
        rest = " ".join(sorted(f"{text[: number.start()]} {text[number.end() :]}".split()))
        if len(line) < 4:
            yield base, f"{rest} {int(number[0]) - page}"


def _paragraphs(lines: list[Run]) -> Iterator[list[Run]]:
    steps = [(below.base - line.base) / line.size for line, below in pairwise(lines)]
    running = [step for step, line in zip(steps, lines[1:], strict=True) if line.text[0].islower()]
    usual_step, start = median(running or [1.25]), 0
    for number, (line, below) in enumerate(pairwise(lines), 1):
        near = [each for each in lines[max(number - 4, 0) : number + 3] if each.left < line.right]
        next_word = (len(first_word(below.text)) + 1) * (below.right - below.left) / len(below.text)
        width = max((each.right for each in near), default=line.right) - line.left
        is_full = line.right - line.left + next_word > 0.9 * width and (
            line.text.count(" ") > 2 or width > 12 * line.size
        )
        is_indented = below.left > line.left + line.size / 2 and SENTENCE_END.search(line.text[-4:])
        is_alike = abs(line.size - below.size) < 0.6 and (
            line.is_bold == below.is_bold or below.text[0].islower() or is_unfinished(line.text)
        )
        is_close = steps[number - 1] < 1.25 * usual_step and below.left < line.right
        if not (is_alike and is_close and runs_on(line.text, below.text, is_full and not is_indented)):
            yield lines[start:number]
            start = number
    yield lines[start:]


def _block(lines: list[Run], page: int, usual_size: float) -> Block:
    text, size = "\n".join(line.text for line in lines), lines[0].size / usual_size
    stands_out = size > 1.15 or (size > 0.85 and all(line.is_bold for line in lines))
    is_sentence = len(text) > (60 if text.endswith(".") else _LONGEST_HEADING)
    block = Block(
        text,
        "item" if ITEM.match(text) else "paragraph",
        page=page,
        boxes=tuple(line.box(page) for line in lines),
    )
    if stands_out and not is_sentence and not CAPTION.match(text) and re.search(r"[^\W\d]{3}", text):
        return block._replace(kind="heading", level=max(1, LEAST_HEADING - round(8 * max(size - 1, 0))))
    return block


def _joined(earlier: Block, block: Block, is_next: bool) -> Block | None:
    """The two as one, if the end of a column or page cut the earlier short. `is_next` if nothing else came between."""
    last = earlier.text[-200:].rpartition("\n")[2]
    turns = block.page - earlier.page - earlier.text.count(PAGE_BREAK)
    if block.kind != "paragraph" or earlier.kind == "heading" or turns > _MOST_PAGES_APART:
        return None
    is_cut = stops_mid_sentence(last, block.text)
    is_cut |= is_next and last.count(" ") > 6 and not SENTENCE_END.search(last[-4:])
    if is_cut and runs_on(last, block.text, is_full="\n" in earlier.text):
        return earlier._replace(
            text=earlier.text + f"{PAGE_BREAK * turns}\n{block.text}", boxes=earlier.boxes + block.boxes
        )
    return None
