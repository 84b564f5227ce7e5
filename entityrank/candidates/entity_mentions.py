"""Where a raw text mentions something: spaCy's entities, with their edges settled by rule."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, pairwise

import numpy as np

from entityrank.candidates.names import Casing, NameFinder, TokenSpan
from entityrank.data.example import Span
from entityrank.text.ner import EntitySpans, proper_nouns, recognize
from entityrank.text.normalization import plain_spelling
from entityrank.text.sentences import line_starts, sentence_openers
from entityrank.text.tokens import tokenize_passage
from entityrank.text.values import VALUE_TYPES, Mention, find_values
from entityrank.text.word_lists import FUNCTION_WORDS, NOT_NAMES, TITLES, word_set

ADDRESS = "ADDRESS"  # the entity type of an e-mail address, a URL, or code in backticks

_ADDRESS = re.compile(
    r"(?<![\w.+-])(?:[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+|(?:https?://|www\.)[^\s<>\"()\[\]]*[\w/])"
    r"|(?<=(?<![\w`])`)[^`\s][^`\n]{0,60}(?=`(?![\w`]))"
)
_GLUED = re.compile(r"[()\[\]|=]")  # spaCy's tokeniser keeps "(AP)Ann" in one piece
_LOOSE_EDGES = word_set("the a an 's ' \" - -- , . : ; ( ) [ ] * _ # |")
_LINKS = word_set("a an and at de for from in of on the to with 's ' - & .")
_LONG_NAME_TYPES = ("ORG", "WORK_OF_ART", "LAW", "EVENT", "FAC")
_RELATIVE_DATE = re.compile(r"today|tomorrow|yesterday|tonight|(?:last|next|this) \w+", re.IGNORECASE)
_LIKELY_DATE = re.compile(
    r"\b(?:[Tt]o(?:day|morrow|night)|[Yy]esterday|(?:[Ll]ast|[Nn]ext|[Tt]his) "
    r"(?:week|month|year|night|summer|season|weekend|morning))\b"
)
_MOST_WORDS_READ_WHOLE, _CONTEXT = 200, 3
_OPENING_WORDS = 6  # enough for the tagger to class the first
_SHOUTED_OR_WHISPERED = 0.003  # the share of letters in the other case


class RawText:
    """A text in words. `openers` are those that open a sentence or line, whose capital proves nothing."""

    def __init__(self, text: str, tokenized: bool, language: str) -> None:
        tokens = tokenize_passage(text, tokenized, language)
        self.text, starts, ends = text, tokens["start"], tokens["end"]
        marks = np.array([mark.start() for mark in _GLUED.finditer(text)], np.int64)
        self.starts: list[int] = np.union1d(starts, np.append(marks, np.setdiff1d(marks + 1, ends))).tolist()
        self.ends: list[int] = np.union1d(ends, np.append(marks + 1, np.setdiff1d(marks, starts))).tolist()
        self.words = [plain_spelling(text[a:b]) for a, b in zip(self.starts, self.ends, strict=True)]
        firsts = [
            bisect_left(self.starts, at) for at in tokens["start"][sentence_openers(text, tokens)].tolist()
        ]
        self.openers = [
            next((at for at in range(first, last) if self.words[at][:1].isalpha()), first)
            for first, last in pairwise([*firsts, len(self.words)])
        ]

    def touched(self, span: Span) -> TokenSpan:
        return bisect_right(self.ends, span[0]), bisect_left(self.starts, span[1])

    def span(self, words: TokenSpan) -> Span:
        return self.starts[words[0]], self.ends[words[1] - 1]


class _KnownOpeners(Casing):
    def __init__(self, names: Iterable[str]) -> None:
        self._names = frozenset(names)

    def is_name(self, word: str) -> bool:
        return word in self._names


def find_mentions(
    texts: Sequence[RawText], pipeline: str | None = None, casing: Casing | None = None, skim: bool = False
) -> list[list[Mention]]:
    """Each text's mentions in reading order.

    Without a `pipeline`, rules find them, helped by a corpus's `casing`, and only values have an entity type.
    With `skim`, the recogniser reads only the parts of a long text that it has anything to add to.
    """
    if pipeline is None:
        return [_mentions(text, text.words, [], casing or Casing()) for text in texts]
    parts = [_skimmed(text) if skim and _can_skim(text) else _lines(text.text) for text in texts]
    entities = _recognize_parts(texts, parts, pipeline)
    unsettled = [_unsettled(text, found) for text, found in zip(texts, entities, strict=True)]
    stretches = [
        text.text[slice(*span)] for text, spans in zip(texts, unsettled, strict=True) for span in spans
    ]
    tagged = iter(proper_nouns([s.lower() if s.isupper() else s for s in stretches], pipeline))
    mentions = []
    for text, found, spans in zip(texts, entities, unsettled, strict=True):
        nouns = [(start + first, start + last) for start, _ in spans for first, last, _ in next(tagged)]
        named = [(start, end) for start, end, label in found if label not in VALUE_TYPES]
        proper = {at for span in chain(nouns, named) for at in range(*text.touched(span))}
        words = _recased(text.words, proper) if _lacks_case(text.text) else text.words
        if _capitalises_openers(text):
            names = {words[at] for at in proper}
        else:
            names = {word for word in words if word[:1].isupper()}
        own = _mentions(text, words, found, _KnownOpeners(names))
        mentions.append(_with_first_types(text.text, own) if skim and _can_skim(text) else own)
    return mentions


def _lines(text: str) -> list[Span]:
    return list(pairwise([*line_starts(text), len(text)]))


def _can_skim(text: RawText) -> bool:
    return len(text.words) > _MOST_WORDS_READ_WHOLE and not _lacks_case(text.text)


def _skimmed(text: RawText) -> list[Span]:
    """Each name's first use and each relative date, with a few words of their sentence: about a fifth of a story."""
    words, bounds, seen, stretches = (
        text.words,
        [0, *text.openers, len(text.words)],
        set[str](),
        list[TokenSpan](),
    )
    dates = (text.touched(found.span()) for found in _LIKELY_DATE.finditer(text.text))
    for start, end in sorted([*NameFinder(words, text.openers).find(words, text.openers), *dates]):
        if not seen.issuperset(words[start:end]):
            seen.update(words[start:end])
            after = bisect_right(bounds, start)
            first, last = (
                max(start - _CONTEXT, bounds[after - 1]),
                max(min(end + _CONTEXT, bounds[after]), end),
            )
            if stretches and bounds[after - 1] < first <= stretches[-1][1]:
                first = stretches.pop()[0]
            stretches.append((first, last))
    return list(map(text.span, stretches))


def _with_first_types(text: str, mentions: list[Mention]) -> list[Mention]:
    """Uses that were skimmed over still have their say in the type: "Peru" thrice outweighs one "Peruvian"."""
    types = {text[slice(*span)]: entity_type for span, entity_type in reversed(mentions) if entity_type}
    return [Mention(span, entity_type or types.get(text[slice(*span)], "")) for span, entity_type in mentions]


def _recognize_parts(
    texts: Sequence[RawText], parts: Sequence[list[Span]], pipeline: str
) -> list[EntitySpans]:
    pieces = [text.text[start:end] for text, spans in zip(texts, parts, strict=True) for start, end in spans]
    found = iter(recognize(pieces, pipeline))
    return [
        [(start + first, start + last, label) for start, _ in spans for first, last, label in next(found)]
        for spans in parts
    ]


def _lacks_case(text: str) -> bool:
    if re.search(r"\w [A-Z][a-z]", text):
        return False
    capitals, small = sum(map(str.isupper, text)), sum(map(str.islower, text))
    return min(capitals, small) <= _SHOUTED_OR_WHISPERED * max(capitals, small)


def _capitalises_openers(text: RawText) -> bool:
    return not _lacks_case(text.text) and 2 * sum(text.words[at].islower() for at in text.openers) < len(
        text.openers
    )


def _unsettled(text: RawText, entities: EntitySpans) -> list[Span]:
    """The stretches for the tagger: all of a text without case, or else the openings that may be names."""
    if _lacks_case(text.text):
        return [(0, len(text.text))]
    if not _capitalises_openers(text):
        return []
    settled = {text.text[start:end].split()[0] for start, end, _ in entities}
    after_marks = [at + 1 for at, word in enumerate(text.words[:-1]) if word in ('"', ":", "--", ")", "|")]
    return [
        text.span((at, min(at + _OPENING_WORDS, len(text.words))))
        for at in sorted({*text.openers, *after_marks})
        if (word := text.words[at])[:1].isupper()
        and word not in settled
        and word.lower() not in FUNCTION_WORDS
    ]


def _recased(words: Sequence[str], proper: set[int]) -> list[str]:
    """Capitals for the words that are proper here, or mostly so elsewhere."""
    lower = [word.lower() for word in words]
    uses, votes = Counter(lower), Counter(lower[at] for at in proper)
    return [
        word.capitalize()
        if word not in FUNCTION_WORDS
        and word not in _LINKS
        and (at in proper or 2 * votes[word] >= uses[word])
        else word
        for at, word in enumerate(lower)
    ]


def _mentions(text: RawText, words: Sequence[str], entities: EntitySpans, casing: Casing) -> list[Mention]:
    firm, loose = find_values(text.text)
    firm = [*(Mention(found.span(), ADDRESS) for found in _ADDRESS.finditer(text.text)), *firm]
    words = list(words)
    for mention in firm:
        first, last = text.touched(mention.span)
        words[first:last] = ["0"] * (last - first)
    labels = {
        span: label
        for start, end, label in entities
        if label not in VALUE_TYPES and (span := _trimmed(words, *text.touched((start, end))))
    }
    by_rule = NameFinder(words, text.openers, casing).find(words, text.openers)
    label_at = {at: label for span, label in labels.items() for at in range(*span)}
    names = [
        Mention(text.span(span), next((label_at[at] for at in reversed(range(*span)) if at in label_at), ""))
        for span in _settled(words, by_rule, labels)
    ]
    relative = [
        Mention((start, end), label)
        for start, end, label in entities
        if label in ("DATE", "TIME") and _RELATIVE_DATE.fullmatch(text.text, start, end)
    ]
    return _without_overlaps(chain(firm, names, loose, relative), len(text.text))


def _trimmed(words: Sequence[str], start: int, end: int) -> TokenSpan | None:
    """An entity without its article, possessive ending or stray marks, unless it then names nothing."""
    while start < end and words[start].lower() in _LOOSE_EDGES:
        start += 1
    while start < end and words[end - 1].lower() in _LOOSE_EDGES:
        end -= 1
    bare = [word.lower().rstrip(".") for word in words[start:end]]
    is_empty = all(w in NOT_NAMES or w in TITLES or w in FUNCTION_WORDS or not w[:1].isalpha() for w in bare)
    return None if is_empty and "".join(words[start:end]) not in ("US", "WHO") else (start, end)


def _settled(
    words: Sequence[str], by_rule: Sequence[TokenSpan], labels: dict[TokenSpan, str]
) -> Iterator[TokenSpan]:
    """Names, the most trusted first. Where two overlap, the first wins."""
    ends = dict(by_rule)
    inside = {at for span in by_rule for at in range(*span)}
    for (start, end), label in labels.items():
        # "The Wind in the Willows" is one name, but "Ford and Toyota" is two.
        gaps = [words[at].lower() for at in range(start, end) if at not in inside]
        is_linked = gaps and _LINKS.issuperset(gaps) and ("and" not in gaps or end - start > 3)
        if (
            label in _LONG_NAME_TYPES
            and is_linked
            and ends.get(start, end) < end
            and end - 1 in inside
            and "'s" not in gaps
        ):
            yield start, end
    people = {end: start for (start, end), label in labels.items() if label == "PERSON" and end - start > 1}
    for start, end in by_rule:
        cut = people.get(end, start)
        if labels.get((start, cut), "PERSON") != "PERSON":
            yield from ((start, cut), (cut, end))  # "Leeds | Ann Daly"
        yield start, end
    yield from labels


def _without_overlaps(mentions: Iterable[Mention], length: int) -> list[Mention]:
    taken, kept = bytearray(length), []
    for mention in mentions:
        start, end = mention.span
        if 1 not in taken[start:end]:
            taken[start:end] = b"\1" * (end - start)
            kept.append(mention)
    return sorted(kept)
