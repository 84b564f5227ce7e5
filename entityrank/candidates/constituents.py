"""The stretches of one parsed sentence that could answer a question."""

from collections.abc import Iterator
from itertools import pairwise

from entityrank.text import arrays, grammar
from entityrank.text.arrays import Arcs, Tokens
from entityrank.text.grammar import TAGS
from entityrank.text.trees import ParseTree

TokenSpan = tuple[int, int]

_LONGEST = 22  # in tokens
_LONGEST_CUT = 12  # of a phrase whose last word loses its own modifiers
_LONGEST_RUN = 4
_NUMERAL, _CURRENCY, _OPENING, _CLOSING = TAGS["CD"], TAGS["$"], TAGS["-LRB-"], TAGS["-RRB-"]


class ParsedSentence:
    """A sentence's `ParseTree` and its words' flags, as lists, which are quicker to read one by one."""

    def __init__(self, tokens: Tokens, arcs: Arcs) -> None:
        tree = ParseTree(arcs)
        self.tags, self.labels, self.heads, self.left, self.right = (
            each[:-1].tolist() for each in (tree.tags, tree.labels, tree.heads, tree.left, tree.right)
        )
        self.children, self.traits = tree.children, tokens["traits"].tolist()
        self.article = (grammar.ARTICLES.number(tokens["word"]) > 0).tolist()
        self.can_open, self.can_close = (
            grammar.CAN_OPEN[tree.tags].tolist(),
            grammar.CAN_CLOSE[tree.tags].tolist(),
        )

    def trimmed(self, start: int, end: int) -> TokenSpan | None:
        """The span without its article and loose ends, or None if nothing sound is left."""
        while start < end and (self.article[start] or not self.can_open[start]):
            start += 1
        while start < end and not self.can_close[end - 1] and not self._closes_bracket(start, end):
            end -= 1
        tags = self.tags[start:end]
        is_sound = 0 < end - start <= _LONGEST and tags.count(_OPENING) == tags.count(_CLOSING)
        return (start, end) if is_sound else None

    def with_article(self, start: int, end: int) -> int:
        """Where the span starts once it has its own article."""
        return start - (start > 0 and self.article[start - 1] and start <= self.heads[start - 1] < end)

    def _closes_bracket(self, start: int, end: int) -> bool:
        return self.tags[end - 1] == _CLOSING and _OPENING in self.tags[start:end]


def noun_groups(parsed: ParsedSentence) -> Iterator[TokenSpan]:
    """Each noun or number that modifies no following noun, with all that modifies it from the left."""
    for head, tag in enumerate(parsed.tags):
        if grammar.NOUN[tag] and (tag == _NUMERAL or not grammar.BEFORE_NOUN[parsed.labels[head]]):
            yield parsed.left[head], head + 1


def group_parts(parsed: ParsedSentence) -> Iterator[TokenSpan]:
    """Each noun, number or modifier with its nearest few left dependents; short runs within noun groups."""
    for head, tag in enumerate(parsed.tags):
        if grammar.NOUN[tag] or grammar.MODIFIER[tag]:
            yield from ((start, head + 1) for start in _starts(parsed, head))
        for start in range(head, max(head - _LONGEST_RUN, -1), -1):
            if not grammar.IN_NOUN_GROUP[parsed.tags[start]]:
                break
            yield start, head + 1
        if tag == _NUMERAL and head and parsed.tags[head - 1] == _CURRENCY:
            yield head - 1, head + 1 + (parsed.tags[head + 1 : head + 2] == [_NUMERAL])


def noun_phrases(parsed: ParsedSentence) -> Iterator[TokenSpan]:
    """Each noun or modifier with its nearest few right dependents."""
    for head, tag in enumerate(parsed.tags):
        if (grammar.NOUN[tag] or grammar.MODIFIER[tag]) and parsed.right[head] > head + 1:
            starts = _starts(parsed, head)
            for start in {*starts[:2], _name_start(parsed, head)}:
                yield from ((start, end) for end in _ends(parsed, head))


def verb_phrases(parsed: ParsedSentence) -> Iterator[TokenSpan]:
    """Each verb with its nearest few right dependents; and the same from `to`, or from its subject."""
    for head, tag in enumerate(parsed.tags):
        if grammar.VERB[tag] and not grammar.AUXILIARY[parsed.labels[head]]:
            yield head, head + 1
            ends = _ends(parsed, head)
            yield from ((head, end) for end in ends)
            for child in parsed.children[head]:
                if child < head and grammar.PREPOSITION[parsed.tags[child]] and child == head - 1:
                    yield from ((child, end) for end in ends)
                elif child < head and grammar.SUBJECT[parsed.labels[child]]:
                    yield from ((parsed.left[child], end) for end in _whole_ends(parsed, head) or [head + 1])


def prepositional_phrases(parsed: ParsedSentence) -> Iterator[TokenSpan]:
    for head, tag in enumerate(parsed.tags):
        if grammar.PREPOSITION[tag] and parsed.right[head] > head + 1:
            yield head, parsed.right[head]
            yield head, next(child for child in parsed.children[head] if child > head) + 1


def marked_stretches(parsed: ParsedSentence) -> Iterator[TokenSpan]:
    """What the writing itself sets off, however it was parsed: quotations, brackets, titles and ranges."""
    marks = arrays.OPENS_QUOTE | arrays.CLOSES_QUOTE
    fences = [
        place
        for place, (traits, tag) in enumerate(zip(parsed.traits, parsed.tags, strict=True))
        if traits & marks or tag in (_OPENING, _CLOSING)
    ]
    for first, last in pairwise(fences):
        if parsed.traits[first] & arrays.OPENS_QUOTE or parsed.tags[first] == _OPENING:
            yield first + 1, last
    capitals = [
        place for place, traits in enumerate(parsed.traits) if traits & (arrays.CAPITAL | arrays.NUMBER)
    ]
    runs: list[list[int]] = []
    for place in capitals:
        if runs and runs[-1][1] == place:
            runs[-1][1] += 1
        elif place or not parsed.traits[0] & arrays.STOP:
            runs.append([place, place + 1])
    yield from ((start, end) for start, end in runs)
    chains = runs[:1]  # as in "Harry Potter and the Prisoner of Azkaban"
    for (start, end), (following, last) in pairwise(runs):
        if (
            all(traits & arrays.NOT_CONTENT for traits in parsed.traits[end:following])
            and following - end <= 2
        ):
            yield start, last
            yield chains[-1][0], last
        else:
            chains.append([following, last])


WIDER_FAMILIES = (group_parts, noun_phrases, verb_phrases, prepositional_phrases, marked_stretches)


def _starts(parsed: ParsedSentence, head: int) -> list[int]:
    """The left edges of the head's left dependents, outermost first, and then the head."""
    return [*(parsed.left[c] for c in parsed.children[head] if c < head and not parsed.article[c]), head]


def _name_start(parsed: ParsedSentence, head: int) -> int:
    start = head
    while start and grammar.PROPER[parsed.tags[start - 1]] and start - 1 >= parsed.left[head]:
        start -= 1
    return start if grammar.PROPER[parsed.tags[head]] else _starts(parsed, head)[0]


def _whole_ends(parsed: ParsedSentence, head: int) -> list[int]:
    return [parsed.right[child] for child in parsed.children[head] if child > head]


def _ends(parsed: ParsedSentence, head: int) -> list[int]:
    """After each right dependent, and after each noun group inside one."""
    cuts = [
        place + 1
        for place in range(head + 1, min(parsed.right[head], head + _LONGEST_CUT))
        if grammar.NOUN[parsed.tags[place]] and _hangs_leftward(parsed, place, head)
    ]
    return cuts + _whole_ends(parsed, head)


def _hangs_leftward(parsed: ParsedSentence, place: int, head: int) -> bool:
    """Whether every word on the way up to `head` stands before this one."""
    above = place
    while above != head and parsed.heads[above] != above:
        above = parsed.heads[above]
        if above > place:
            return False
    return above == head
