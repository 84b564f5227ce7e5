"""Check boxes, and which of their options a form has chosen."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from entityrank.documents.blocks import Block

TICKED, UNTICKED = "☒", "☐"
_TICKED, _UNTICKED = "☒☑✅🗹🗷◉", "☐❏❑□"
BOXES = _TICKED + _UNTICKED
_BOX = re.compile(f"[{BOXES}]")
_TYPED_BOX = re.compile(r"(?<!\S)\[([ xX✓✔])\](?!\S)")
_LABEL = rf"[^{BOXES}:?]{{1,80}}?"
_BLANK = r"(?::[ _.…]*)?"  # after "Other"
_BOX_FIRST = re.compile(
    rf"(?P<box>[{BOXES}]) ?(?P<label>{_LABEL}){_BLANK}(?:[,;/| ]*(?:\b(?:or|and) )?(?=[{BOXES}]|$)"
    rf"|(?=\.(?: [A-Z]|$)| [A-Z][^A-Z{BOXES}:?]{{1,40}}[:?]))"  # before a sentence, or the next question
)
_BOX_LAST = re.compile(rf"[,;/| ]*+(?P<label>{_LABEL}):? ?(?P<box>[{BOXES}])")
_QUESTION = re.compile(rf"[^{BOXES}]*(?:[:?]|\w{{4}}\.)(?= +\w)")
_CHECKLIST = re.compile(r"\b(?:to.?dos?|check ?list|tasks|actions?( items)?|next steps)\W*$", re.IGNORECASE)
_MOST_OPTION_WORDS = 8


def box(is_ticked: bool) -> str:
    return f" {TICKED if is_ticked else UNTICKED} "


def chosen(blocks: Iterable[Block]) -> Iterator[Block]:
    """Where some options are ticked, the others are no answers. They stay, as navigation, for a search to find.

    >>> [(each.text, each.kind) for each in chosen([Block("Pay by: ☐ Cheque ☒ Card")])]
    [('Pay by: Card', 'paragraph'), ('☐ Cheque', 'navigation')]
    """
    last: list[Block] = []  # held back, since it may be the question to options that follow
    for are_options, run in groupby(map(_with_boxes, blocks), _starts_with_its_box):
        if are_options:
            yield from _list_chosen(last, list(run))
            last = []
        else:
            for block in run:
                yield from last
                last = _line_chosen(block)
    yield from last


def row_chosen(texts: list[str]) -> tuple[list[str], list[str]]:
    """A row's cells with only the ticked options left in them, and the others. A box may have a cell of its own."""
    if not _BOX.search("".join(texts)):
        return texts, []
    texts, filled = list(texts), [number for number, text in enumerate(texts) if text]
    pattern = "".join("b" if _BOX.fullmatch(texts[number]) else "t" for number in filled)
    if found := re.fullmatch(r"(?:t(?=btbt))?((?:bt)+)", pattern):
        for mark, label in zip(filled[found.start(1) :: 2], filled[found.start(1) + 1 :: 2], strict=True):
            texts[mark], texts[label] = "", f"{texts[mark]} {texts[label]}"
    kept, unticked = _answer([(text[0], text[1:]) for text in texts if _is_option(text)])
    if not kept:
        return texts, []
    texts = [text[1:].strip() * (text[0] in _TICKED) if _is_option(text) else text for text in texts]
    return texts, [unticked]


def _with_boxes(block: Block) -> Block:
    """Typed ones, as in Markdown, count at the start of a line, or where one is empty and another is not."""
    if "[" in block.text and block.kind not in ("cell", "code") and not block.breaks:
        marks = set(_TYPED_BOX.findall(block.text))
        if _TYPED_BOX.match(block.text) or (" " in marks and len(marks) > 1):
            return block._replace(text=_TYPED_BOX.sub(lambda found: box(found[1] != " ").strip(), block.text))
    return block


def _starts_with_its_box(block: Block) -> bool:
    return block.kind != "cell" and bool(_BOX.match(block.text)) and not _BOX.search(block.text, 1)


def _is_option(text: str) -> bool:
    is_boxed = _BOX.match(text) and not _BOX.search(text, 1)
    return bool(is_boxed) and 0 < len(text[1:].split()) <= _MOST_OPTION_WORDS


def _answer(options: list[tuple[str, str]]) -> tuple[str, str]:
    """What is ticked and what is not, or nothing unless there are both."""
    ticked = [label.strip() for mark, label in options if mark in _TICKED]
    unticked = [f"{mark} {label.strip()}" for mark, label in options if mark in _UNTICKED]
    return (", ".join(ticked), " ".join(unticked)) if ticked and unticked and all(ticked) else ("", "")


def _list_chosen(before: list[Block], options: list[Block]) -> list[Block]:
    ticked, unticked = _answer([(each.text[0], each.text[1:]) for each in options])
    question = before[-1] if before else Block("")
    words = sum(len(each.text[1:].split()) for each in options) / len(options)
    are_tasks = words > _MOST_OPTION_WORDS / 2 and not question.text.endswith("?")
    if not ticked or are_tasks or _CHECKLIST.search(question.text[-40:]):
        return before + options
    if question.text.endswith((":", "?")) and question.kind in ("paragraph", "item"):
        return before[:-1] + _rewritten(question, f"{question.text} {ticked}", unticked)
    return before + _rewritten(options[0]._replace(kind="paragraph", level=0), ticked, unticked)


def _line_chosen(block: Block) -> list[Block]:
    if block.text.isascii() or block.kind in ("cell", "code") or len(_BOX.findall(block.text)) < 2:
        return [block]
    text = block.text.replace("\n", " ")
    are_boxes_last = bool(_BOX.fullmatch(text.rstrip(" .")[-1]))
    pieces, left, position = list[str](), list[str](), 0
    while next_box := _BOX.search(text, position):
        question = _QUESTION.match(text, position) if are_boxes_last else None
        start = question.end() if question else position if are_boxes_last else next_box.start()
        options, end = [], start
        while found := (_BOX_LAST if are_boxes_last else _BOX_FIRST).match(text, end):
            options.append((found["box"], found["label"]))
            end = found.end()
        ticked, unticked = _answer(options)
        end = max(end, next_box.end())
        pieces += [text[position:start].rstrip(), f" {ticked}"] if ticked else [text[position:end]]
        left += [unticked] * bool(ticked)
        position = end
    return _rewritten(block, ("".join(pieces) + text[position:]).strip(), " ".join(left)) if left else [block]


def _rewritten(block: Block, text: str, unticked: str) -> list[Block]:
    block = block._replace(breaks=(), boxes=block.boxes[:1])
    return [block._replace(text=text), block._replace(text=unticked, kind="navigation", row="")]
