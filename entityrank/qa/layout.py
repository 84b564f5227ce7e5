"""Lists, headings and form fields made into paragraphs, so that each is a sentence of its own."""

from bisect import bisect_left
from itertools import pairwise

from entityrank.text.lines import line_starts


class Paragraphs:
    """`text` has a blank line before each line that does not continue the one before.

    >>> paragraphs = Paragraphs("Minutes\\n- Ada calls the bank\\n\\n- Bo pays")
    >>> paragraphs.text, paragraphs.original(11)
    ('Minutes\\n\\n- Ada calls the bank\\n\\n- Bo pays', 10)
    """

    def __init__(self, original: str) -> None:
        pieces = [original[start:end] for start, end in pairwise([0, *line_starts(original)[1:], None])]
        self.text, self._added = pieces[0], list[int]()
        for before, piece in pairwise(pieces):
            if before.count("\n", len(before.rstrip())) < 2:
                self._added.append(len(self.text))
                self.text += "\n"
            self.text += piece

    def original(self, place: int) -> int:
        return place - bisect_left(self._added, place)
