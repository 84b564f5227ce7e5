"""The passages to read for a question."""

import re
from bisect import bisect_left
from pathlib import PurePath

from entityrank.qa.index import Index
from entityrank.qa.layout import Joined, Layout
from entityrank.qa.passages import DocumentPassage
from entityrank.text.languages import get_language
from entityrank.text.structure import SECTION_MARK

_WORD = re.compile(r"[^\W\d_]{3,}")
_OPENING_CHARACTERS = 500  # the names in these are taken to be a document's subject


def joined_for(index: Index, question: str, count: int) -> Joined | None:
    """The best passages, and the opening of the best document, each under a line that gives its place.

    That line has the passage's headings, and the question's words that name its document's subject. A document
    seldom repeats those, so the search is also made without them.
    """
    numbers = [number for number, _ in index._best(question, count)]
    if not numbers and len(index) > 1:
        return None
    opening = _opening(index, next(iter(numbers), 0))
    if subject := _subject(index.passage(opening), question):
        rest = _WORD.sub(lambda word: word[0] * (word[0] not in subject), question)
        others = [number for number, _ in index._best(rest, count) if _opening(index, number) == opening]
        numbers = [number for _, number in sorted([*enumerate(numbers), *enumerate(others)])]
    numbers = list(
        dict.fromkeys(
            [*numbers[: count - 1 or 1], opening, *numbers, *range(len(index) * (len(index) <= count))]
        )
    )
    numbers = sorted(numbers[:count])
    layouts = [Layout(index.passage(number)) for number in numbers]
    openings = [_opening(index, number) for number in numbers]
    subjects = {each: " ".join(_subject(index.passage(each), question)) for each in set(openings)}
    leads = [
        " / ".join(
            filter(None, [subjects[each], *(h for block in layout.blocks[:1] for h in block.headings)])
        )
        for each, layout in zip(openings, layouts, strict=True)
    ]
    return Joined(layouts, [f"{SECTION_MARK}{lead.replace('.', '')}\n\n" for lead in leads])


def _opening(index: Index, number: int) -> int:
    """The first passage of this one's document."""

    def document(number: int) -> tuple[str, str]:
        return (passage := index._data.passage(number, with_blocks=False)).file, passage.record

    own = document(number)
    return bisect_left(range(number), True, key=lambda earlier: document(earlier) == own)


def _subject(opening: DocumentPassage, question: str) -> list[str]:
    """The question's words that the file's name holds, or that open the document with a capital."""
    names = [word for word in _WORD.findall(opening.text[:_OPENING_CHARACTERS]) if not word.islower()]
    known = {word.lower() for word in (*names, *_WORD.findall(PurePath(opening.file).stem))}
    words = _WORD.findall(question)[1:] if question[0].isupper() else _WORD.findall(question)
    is_typed_small = question[1:].islower()
    known -= get_language("en").stop_words if is_typed_small else set()
    return [word for word in words if word.lower() in known and (is_typed_small or not word.islower())]
