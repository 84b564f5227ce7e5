"""Check boxes, and which of their options a form has chosen."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from entityrank.documents.blocks import Block

TICKED, UNTICKED = "☒", "☐"
_TICKED, _UNTICKED = "☒☑✅🗹🗷◉", "☐❏❑□"
BOXES = _TICKED + _UNTICKED
_BOX = re.compile(f"([{BOXES}])")
_OPTION = rf"[^{BOXES}:?\n]{{1,80}}"
_LEADING = re.compile(rf"([{BOXES}]) ?({_OPTION}?)(?=[,;/| ]*(?:[{BOXES}]|$)|\.(?: [A-Z]|$))[,;/| ]*")
_TRAILING = re.compile(rf" ?({_OPTION}?):? ?([{BOXES}])[,;/| ]*")
_LEAD_END = re.compile(r".*(?:[:?]|\w{4}\.)(?= +\w)")
_MOST_OPTION_WORDS = 6


def box(is_ticked: bool) -> str:
    return f" {TICKED if is_ticked else UNTICKED} "


def chosen(blocks: Iterable[Block]) -> Iterator[Block]:
    """Where some options are ticked, the others are no answers. They stay, as navigation, for a search to find.

    >>> [(each.text, each.kind) for each in chosen([Block("Pay by: ☐ Cheque ☒ Card")])]
    [('Pay by: Card', 'paragraph'), ('☐ Cheque', 'navigation')]
    """
    held: list[Block] = []  # the last block, which may be the label of options that follow it
    for are_options, run in groupby(blocks, _is_option):
        if are_options:
            options = list(run)
            if held and held[0].text.endswith((":", "?")) and held[0].kind != "cell":
                line = " ".join(each.text.replace("\n", " ") for each in held + options)
                if len(parts := list(_line_chosen(held[0]._replace(text=line)))) > 1:
                    held, options = (
                        [],
                        [each._replace(kind="paragraph", level=0) for each in parts[:1]] + parts[1:],
                    )
            kept, left = split_options([each.text for each in options])
            yield from held
            for each, text in zip(options, kept, strict=True):
                yield each if text or not left else each._replace(kind="navigation")
            held = []
        else:
            for block in run:
                yield from held
                *held, last = _line_chosen(block)
                yield from held
                held = [last]
    yield from held


def split_options(texts: list[str]) -> tuple[list[str], list[str]]:
    """Texts side by side, with the unticked options blanked if another is ticked; and those options."""
    options = [text for text in texts if _is_short_option(text)]
    if not any(text[0] in _TICKED for text in options):
        return texts, []
    left = dict.fromkeys(text for text in options if text[0] in _UNTICKED)
    return ["" if text in left else text for text in texts], list(left)


def _is_option(block: Block) -> bool:
    return block.text[:1] in BOXES and block.kind != "cell" and _is_short_option(block.text)


def _is_short_option(text: str) -> bool:
    return (
        bool(_BOX.match(text))
        and not _BOX.search(text, 1)
        and 0 < len(text[1:].split()) <= _MOST_OPTION_WORDS
    )


def _line_chosen(block: Block) -> Iterator[Block]:
    if block.text.isascii() or block.kind in ("cell", "code") or len(_BOX.findall(block.text)) < 2:
        yield block
        return
    lead, *rest = _BOX.split(block.text.replace("\n", " "))
    text = lead + "".join(rest)
    boxes_trail = not rest[-1].strip(" .")
    lead_end = _LEAD_END.match(lead)
    start = len(lead) if not boxes_trail else lead_end.end() if lead_end else 0
    pieces, left, position = [text[:start]], list[str](), start
    while position < len(text):
        options, first = list[tuple[str, str]](), position
        while found := (_TRAILING if boxes_trail else _LEADING).match(text, position):
            options.append((found[2], found[1]) if boxes_trail else (found[1], found[2]))
            position = found.end()
        ticked = [label.strip() for mark, label in options if mark in _TICKED]
        unticked = [f"{mark} {label.strip()}" for mark, label in options if mark in _UNTICKED]
        if ticked and unticked and all(ticked):
            left += unticked
            pieces.append(f" {', '.join(ticked)}" + " " * (text[position : position + 1] not in ("", ".")))
        else:
            pieces.append(text[first:position])
        following = _BOX.search(text, position + 1)
        stop = following.start() if following and not boxes_trail else len(text)
        pieces.append(text[position:stop])
        position = stop
    yield (
        block._replace(text=" ".join("".join(pieces).split()), breaks=(), boxes=block.boxes[:1])
        if left
        else block
    )
    yield from [
        block._replace(text=" ".join(left), kind="navigation", breaks=(), boxes=block.boxes[:1])
    ] * bool(left)
