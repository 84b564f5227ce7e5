"""The stretches of one parsed sentence that could answer a question."""

from collections.abc import Iterator
from itertools import pairwise

from entityrank.text import arrays, grammar
from entityrank.text.arrays import Arcs, Tokens
from entityrank.text.grammar import LABELS, TAGS

TokenSpan = tuple[int, int]

_LONGEST = 22  # in tokens
_LONGEST_CUT = 12  # of a phrase whose last word loses its own modifiers
_LONGEST_RUN = 4
_NUMERAL, _CURRENCY, _OPENING, _CLOSING = TAGS["CD"], TAGS["$"], TAGS["-LRB-"], TAGS["-RRB-"]


class Tree:
    """A sentence's parse as plain lists. A token's subtree is `[left[token], right[token])`."""

    def __init__(self, tokens: Tokens, arcs: Arcs) -> None:
        tags, labels = TAGS.number(arcs["tag"]), LABELS.number(arcs["label"])
        self.size, self.tags, self.labels = len(tokens), tags.tolist(), labels.tolist()
        self.traits = tokens["traits"].tolist()
        self.heads = [place + offset for place, offset in enumerate(arcs["head"].tolist())]
        self.article = (grammar.ARTICLES.number(tokens["word"]) > 0).tolist()
        self.can_open, self.can_close = grammar.CAN_OPEN[tags].tolist(), grammar.CAN_CLOSE[tags].tolist()
        self.children: list[list[int]] = [[] for _ in self.heads]
        self.left, self.right = list(range(self.size)), list(range(1, self.size + 1))
        for place, head in enumerate(self.heads):
            if head != place:
                self.children[head].append(place)
            above = place
            while self.heads[above] != above:
                above = self.heads[above]
                self.left[above] = min(self.left[above], place)
                self.right[above] = max(self.right[above], place + 1)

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


def noun_groups(tree: Tree) -> Iterator[TokenSpan]:
    """Each noun or number that modifies no following noun, with all that modifies it from the left."""
    for head, tag in enumerate(tree.tags):
        if grammar.NOUN[tag] and (tag == _NUMERAL or not grammar.BEFORE_NOUN[tree.labels[head]]):
            yield tree.left[head], head + 1


def group_parts(tree: Tree) -> Iterator[TokenSpan]:
    """Each noun, number or modifier with its nearest few left dependents; short runs within noun groups."""
    for head, tag in enumerate(tree.tags):
        if grammar.NOUN[tag] or grammar.MODIFIER[tag]:
            yield from ((start, head + 1) for start in _starts(tree, head))
        for start in range(head, max(head - _LONGEST_RUN, -1), -1):
            if not grammar.IN_NOUN_GROUP[tree.tags[start]]:
                break
            yield start, head + 1
        if tag == _NUMERAL and head and tree.tags[head - 1] == _CURRENCY:
            yield head - 1, head + 1 + (tree.tags[head + 1 : head + 2] == [_NUMERAL])


def noun_phrases(tree: Tree) -> Iterator[TokenSpan]:
    """Each noun or modifier with its nearest few right dependents."""
    for head, tag in enumerate(tree.tags):
        if (grammar.NOUN[tag] or grammar.MODIFIER[tag]) and tree.right[head] > head + 1:
            starts = _starts(tree, head)
            for start in {*starts[:2], _name_start(tree, head)}:
                yield from ((start, end) for end in _ends(tree, head))


def verb_phrases(tree: Tree) -> Iterator[TokenSpan]:
    """Each verb with its nearest few right dependents; and the same from `to`, or from its subject."""
    for head, tag in enumerate(tree.tags):
        if grammar.VERB[tag] and not grammar.AUXILIARY[tree.labels[head]]:
            yield head, head + 1
            ends = _ends(tree, head)
            yield from ((head, end) for end in ends)
            for child in tree.children[head]:
                if child < head and grammar.PREPOSITION[tree.tags[child]] and child == head - 1:
                    yield from ((child, end) for end in ends)
                elif child < head and grammar.SUBJECT[tree.labels[child]]:
                    yield from ((tree.left[child], end) for end in _whole_ends(tree, head) or [head + 1])


def prepositional_phrases(tree: Tree) -> Iterator[TokenSpan]:
    for head, tag in enumerate(tree.tags):
        if grammar.PREPOSITION[tag] and tree.right[head] > head + 1:
            yield head, tree.right[head]
            yield head, next(child for child in tree.children[head] if child > head) + 1


def marked_stretches(tree: Tree) -> Iterator[TokenSpan]:
    """What the writing itself sets off, however it was parsed: quotations, brackets, titles and ranges."""
    marks = arrays.OPENS_QUOTE | arrays.CLOSES_QUOTE
    fences = [
        place
        for place, (traits, tag) in enumerate(zip(tree.traits, tree.tags, strict=True))
        if traits & marks or tag in (_OPENING, _CLOSING)
    ]
    for first, last in pairwise(fences):
        if tree.traits[first] & arrays.OPENS_QUOTE or tree.tags[first] == _OPENING:
            yield first + 1, last
    capitals = [
        place for place, traits in enumerate(tree.traits) if traits & (arrays.CAPITAL | arrays.NUMBER)
    ]
    runs: list[list[int]] = []
    for place in capitals:
        if runs and runs[-1][1] == place:
            runs[-1][1] += 1
        elif place or not tree.traits[0] & arrays.STOP:
            runs.append([place, place + 1])
    yield from ((start, end) for start, end in runs)
    chains = runs[:1]  # as in "Harry Potter and the Prisoner of Azkaban"
    for (start, end), (following, last) in pairwise(runs):
        if all(traits & arrays.NOT_CONTENT for traits in tree.traits[end:following]) and following - end <= 2:
            yield start, last
            yield chains[-1][0], last
        else:
            chains.append([following, last])


WIDER_FAMILIES = (group_parts, noun_phrases, verb_phrases, prepositional_phrases, marked_stretches)


def _starts(tree: Tree, head: int) -> list[int]:
    """The left edges of the head's left dependents, outermost first, and then the head."""
    return [*(tree.left[c] for c in tree.children[head] if c < head and not tree.article[c]), head]


def _name_start(tree: Tree, head: int) -> int:
    start = head
    while start and grammar.PROPER[tree.tags[start - 1]] and start - 1 >= tree.left[head]:
        start -= 1
    return start if grammar.PROPER[tree.tags[head]] else _starts(tree, head)[0]


def _whole_ends(tree: Tree, head: int) -> list[int]:
    return [tree.right[child] for child in tree.children[head] if child > head]


def _ends(tree: Tree, head: int) -> list[int]:
    """After each right dependent, and after each noun group inside one."""
    cuts = [
        place + 1
        for place in range(head + 1, min(tree.right[head], head + _LONGEST_CUT))
        if grammar.NOUN[tree.tags[place]] and _hangs_leftward(tree, place, head)
    ]
    return cuts + _whole_ends(tree, head)


def _hangs_leftward(tree: Tree, place: int, head: int) -> bool:
    """Whether every word on the way up to `head` stands before this one."""
    above = place
    while above != head and tree.heads[above] != above:
        above = tree.heads[above]
        if above > place:
            return False
    return above == head
