"""A winner that is one item of a list, with the other items: in its sentence, its bullets, or rows like its own."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from entityrank.data.example import Candidate, Span, find_blanks
from entityrank.qa.index.terms import terms_of
from entityrank.ranking.reading import CONTENDERS, Reading
from entityrank.text.answer_types import wanted_type

_STOPS = r"(?!(?:is|was|are|were|do|does|did|has|have|had|can|must|will|of|in|for|to|the)\b)"
_PLURAL = r"(?:[a-z]{2,}[^suia'’\W]s|\w+[^i]as|people|children|men|women|staff)\b"
_SEVERAL = re.compile(
    rf"^(?:list|name all)\b|\b(?:what|which|who) (?:are|were)\b(?! (?:you|we|they)\b)"
    rf"|\b(?:what|which) (?:two|three|four)\b"
    rf"|\b(?:what|which) (?:(?:kinds?|types?|sorts?) of )?(?:{_STOPS}[\w-]+ ){{0,2}}{_STOPS}"
    rf"{_PLURAL}(?! (?:is|was|does|the|an?)\b)",
    re.IGNORECASE,
)
_ONE = re.compile(
    r"\b(?:who|what|which)(?:['’]s| is| was) (?:the|an?|my|y?our|his|her|its|their|\S+['’]s)\b|\bwhich\b",
    re.IGNORECASE,
)
_OPEN = re.compile(r"\b(?:who|whom|what|where)\b", re.IGNORECASE)
_SEPARATOR = re.compile(
    r"(?P<last>[,;]? (?:and/or|and|or|as well as) )|[,;] (?!(?:Inc|Ltd|Jr|Sr|LLC|Co|N\.A)\b)"
)
_ASIDE = re.compile(r"\([^()]*\)|[\"“][^\"“”]*[\"”]")
_ARTICLE = re.compile(r"(?i:(?:the|an?) )?[\"“]?")
_NAME = re.compile(r"(?:[Tt]he )?[\"“]?\w*[A-Z\d]\S*(?: (?:\S*[A-Z\d&]\S*|of|de|van|von|the))*(?: \(.*\))?")
_NO_ITEM = re.compile(
    r"(?i:which|who|whose|where|when|while|but|so|including|such|with|without|in|on|at|to|for|from|by|as|if|it|they|"
    r"he|she|we|then|also|however|respectively|etc)\b"
    r"|.*\b(?:is|are|was|were|has|have|had|will|shall|must|may|can)\b"
)
_BULLET = re.compile(r"\s*(?:(?:[-*•◦▪–]|\(?\w{1,2}[.)])\s+)?(.*?)(?:[,;]? (?:and|or))?[\s,;.]*", re.DOTALL)
_ITEM_WORDS, _BULLET_WORDS, _MOST_ITEMS = 5, 14, 40
_LINE_CHARACTERS = 80
_LEAST_BESIDE_WINNER = 0.1  # of its probability, for a candidate in a like line


class _Piece(NamedTuple):
    start: int
    end: int
    follows_and: bool


def list_items(reading: Reading, winner: Candidate, mention: Span) -> list[Span]:
    """Where each item stands in the text that was read; nothing, if the winner is not of a list that was asked for."""
    question = reading.overlap.example.question
    wanted, several = wanted_type(question).name, bool(_SEVERAL.search(question))
    if find_blanks(question) or wanted not in ("any", "party", "place", *["date"] * several):
        return []
    finder = _Finder(reading, winner, mention, several)
    if several or (_OPEN.search(question) and not _ONE.search(question)):
        items = finder.bullets() or finder.series() or finder.like_cells() or finder.like_lines()
    else:  # "What is the diet?" may have a list for its answer, but "Which food" has not
        items = finder.series() if wanted == "any" and question.lower().startswith("what") else []
        items *= len(items) > 2
    return items if 1 < len(items) <= _MOST_ITEMS else []


class _Finder:
    """`several` says that the question is plural. Any other gets a list only where the text leaves little doubt."""

    def __init__(self, reading: Reading, winner: Candidate, mention: Span, several: bool) -> None:
        self.reading, self.winner, self.mention, self.several = reading, winner, mention, several
        example = reading.overlap.example
        self.text, self.blocks, self.asked = example.passage, example.blocks, set(terms_of(example.question))
        self.number = self._block_at(mention[0])
        self.phrases = {span: each for each in reading.ranking.candidates for span in each.mentions or ()}

    def series(self) -> list[Span]:
        """`Ann, Bo and Cy`."""
        start, end = self.reading.overlap.evidence((self.mention,)).sentence
        is_value = self.number is not None and self.blocks[self.number].kind in ("cell", "field")
        if self.number is not None:
            start, end = max(start, self.blocks[self.number].start), min(end, self.blocks[self.number].end)
        if label := re.match(r"[^:]*: ", self.text[start : self.mention[0]]):
            start, is_value = start + label.end(), True
        if "respectively" in self.text[start:end]:
            return []
        pieces = list(self._pieces(start, end))
        own = [
            n for n, each in enumerate(pieces) if each.start < self.mention[1] and self.mention[0] < each.end
        ]
        if not own:
            return []
        first, last = own[0], own[-1]
        while first and self._follows_item(pieces[first], pieces[first - 1]):
            first -= 1
        while last + 1 < len(pieces) and not (last > first and pieces[last].follows_and):
            closes = pieces[last].end - max(self.mention[1], pieces[last].start)
            if (closes > 0 and not self._is_item(pieces[last])) or _NO_ITEM.match(
                self.text[pieces[last + 1].start : pieces[last + 1].end].partition(" ")[0]
            ):
                break
            last += 1
        is_whole_value = is_value and (first, last) == (0, len(pieces) - 1)
        asides = _ASIDE.finditer(self.text, self.mention[1], pieces[own[-1]].end)
        if not self.several and any(self._matched(each.span()) for each in asides):
            return []  # its own brackets tell it from the others
        if first == last or not (pieces[last].follows_and or is_whole_value or last - first > 2):
            return []
        items = [self._trimmed(pieces[n], n == first, n == last) for n in range(first, last + 1)]
        return self._if_alike([each for each in items if each], len(items))

    def bullets(self) -> list[Span]:
        """The items that follow a line, if it is that line and not one of them that the question is about."""
        if self.number is None:
            return []
        block = self.blocks[self.number]
        leads = block.text.endswith(":") and (self.several or self.mention[1] >= block.end - len(":"))
        first = last = self.number + leads
        if not self._is_bullet(first):
            return []
        while self._is_bullet(first - 1):
            first -= 1
        while self._is_bullet(last + 1):
            last += 1
        blocks = self.blocks[first : last + 1]
        items = [_BULLET.fullmatch(self.text, each.start, each.end).span(1) for each in blocks]  # type: ignore[union-attr]
        matched = [self._matched(each) for each in items]
        lead = self._matched((self.blocks[first - 1].start, self.blocks[first - 1].end)) if first else set()
        singled_out = set.union(*matched) - lead - set.intersection(*matched)
        is_short = all(len(self.text[slice(*each)].split()) <= _BULLET_WORDS for each in items)
        return items if is_short and (leads or (lead and not singled_out)) else []

    def like_cells(self) -> list[Span]:
        """The winner's column, in the rows that have all that its row has of the question."""
        if self.number is None or (block := self.blocks[self.number]).kind != "cell" or not block.column:
            return []
        column = [
            (each.start, each.end)
            for each in self.blocks
            if (each.kind, each.column, each.headings, each.sheet)
            == ("cell", block.column, block.headings, block.sheet)
        ]
        rows = self._like_rows(column)
        return rows if len(rows) < len(column) or self.several else []

    def like_lines(self) -> list[Span]:
        """Likely candidates of the winner's type, in short lines that have all that its line has of the question."""
        if self.number is None or not self.winner.kind:
            return []
        block, ranking, spans = (
            self.blocks[self.number],
            self.reading.ranking,
            {self._row(self.mention): self.mention},
        )
        for each, chance in zip(ranking.candidates[:CONTENDERS], ranking.probabilities, strict=False):
            is_like = (
                each.kind == self.winner.kind and chance >= _LEAST_BESIDE_WINNER * ranking.probabilities[0]
            )
            for span in each.mentions or () if is_like else ():
                other = self.blocks[self._block_at(span[0]) or 0]
                if (other.kind, other.headings) == (block.kind, block.headings) and len(
                    other.text
                ) <= _LINE_CHARACTERS:
                    spans.setdefault(self._row(span), span)
        return self._like_rows(sorted(spans.values())) if block.kind != "cell" else []

    def _like_rows(self, spans: list[Span]) -> list[Span]:
        own = self._matched(self._row(self.mention))
        return [each for each in spans if own and own <= self._matched(self._row(each))]

    def _pieces(self, start: int, end: int) -> Iterator[_Piece]:
        """Cut at commas and conjunctions, but not within brackets, quotes, or a name such as `Marks and Spencer`."""
        text, follows_and = (
            _ASIDE.sub(lambda found: "_" * len(found[0]), self.text[start:end].rstrip(".")),
            False,
        )
        names = [span for span, each in self.phrases.items() if each.kind not in ("", "PERSON", "REASON")]
        opening = start
        for found in _SEPARATOR.finditer(text):
            at = start + found.start()
            if not any(first < at < last and self.text.count(",", first, last) < 2 for first, last in names):
                yield _Piece(opening, at, follows_and)
                opening, follows_and = start + found.end(), bool(found["last"])
        yield _Piece(opening, start + len(text), follows_and)

    def _follows_item(self, piece: _Piece, before: _Piece) -> bool:
        """Whether the series goes on to the left of this piece."""
        if piece.start <= self.mention[0] < piece.end:
            opens = bool(_ARTICLE.fullmatch(self.text, piece.start, self.mention[0]))
        else:
            opens = self._is_item(piece)
        earlier = self.text[before.start : before.end]
        is_opening_phrase = (
            not piece.follows_and and _NO_ITEM.match(earlier.partition(" ")[0]) and earlier.count(" ") < 4
        )
        return opens and not is_opening_phrase

    def _is_item(self, piece: _Piece) -> bool:
        words = _ASIDE.sub("", self.text[piece.start : piece.end])
        is_short = len(words.split()) <= _ITEM_WORDS and not _NO_ITEM.match(words) and not self._leads(piece)
        return is_short or not words

    def _leads(self, piece: _Piece) -> bool:
        """It has words of the question before a phrase, as the first piece of `It sells tea, milk and jam` does."""
        return bool(
            self._matched((piece.start, piece.start + self.text[piece.start : piece.end].rfind(" ") + 1))
        )

    def _trimmed(self, piece: _Piece, is_first: bool, is_last: bool) -> Span | None:
        """The first and the last piece run on into the sentence."""
        whole = piece.start, piece.end
        if not (is_first or is_last):
            return whole
        clipped = max(piece.start, self.mention[0]), min(piece.end, self.mention[1])
        if clipped[0] < clipped[1] and (clipped[1] == piece.end if is_first else clipped[0] == piece.start):
            return clipped
        bare = piece.start + len(re.sub(r" \([^()]*\)$", "", self.text[slice(*whole)]))
        fitting = [
            (
                bool(each.kind),
                self._is_capital(span) == self._is_capital(self.mention),
                span[1] - span[0],
                span,
            )
            for span, each in self.phrases.items()
            if piece.start <= span[0]
            and span[1] <= piece.end
            and (span[1] >= bare if is_first else span[0] <= piece.start + len("the "))
            and self._is_item(_Piece(*span, False))
            and not re.search(r"\b(?:in|on|at|to|for|from|by|as|with|includ\w+)\b", each.name)
        ]
        return max(fitting)[-1] if fitting else whole if self._is_item(piece) else None

    def _if_alike(self, items: list[Span], expected: int) -> list[Span]:
        names = [bool(_NAME.fullmatch(self.text, *each)) for each in items]
        if len(items) < expected:
            return []
        if self.several:
            return items if all(names) or not any(names) or len(items) > 2 else []
        if any(map(self._matched, items)):
            return []
        if all(names):
            return items if len(items) > 2 or self.winner.kind in ("PERSON", "ORG", "GPE", "") else []
        are_short = all(self.text.count(" ", *each) < 3 for each in items)
        return items if len(items) > 2 and are_short and not any(names) else []

    def _is_capital(self, span: Span) -> bool:
        return not self.text[slice(*span)].islower()

    def _is_bullet(self, number: int) -> bool:
        if not 0 <= number < len(self.blocks):
            return False
        return self.blocks[number].kind == "item" and not self.blocks[number].text.endswith(":")

    def _block_at(self, offset: int) -> int | None:
        return next((n for n, each in enumerate(self.blocks) if each.start <= offset < each.end), None)

    def _row(self, span: Span) -> Span:
        end = self.text.find("\n\n", span[1])
        return self.text.rfind("\n\n", 0, span[0]) + 1, len(self.text) if end < 0 else end

    def _matched(self, span: Span) -> set[str]:
        return self.asked.intersection(terms_of(self.text[slice(*span)]))
