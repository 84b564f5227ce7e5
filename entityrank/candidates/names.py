"""Find a passage's entities in cased tokens, by rule."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import compress, count
from typing import NamedTuple

from entityrank.candidates.aliases import Chains, Key, is_people
from entityrank.text.word_lists import (
    AGENCIES,
    DAYS,
    FUNCTION_WORDS,
    INSTITUTIONS,
    MONTHS,
    NAME_NOUNS,
    NOT_NAMES,
    NUMBERED,
    PARTICLES,
    PARTIES,
    POSSESSED,
    TITLE_MODIFIERS,
    TITLES,
    word_set,
)

TokenSpan = tuple[int, int]

_QUOTES = word_set("\" `` '' ` ' “ ” ‘ ’")
_CLAUSE_OPENERS = _QUOTES | word_set(": -- — – • * . ? ! ... | ) ]")
_POSSESSIVES = word_set("'s ’s")
_TITLE_LINKS = word_set("a an and at by for from in is of on or the to with 's ’s n't - &")
_NOT_SYLLABLES = word_set("area based born bound era held led like made owned run style wide")
_INSTITUTION_ENDS = INSTITUTIONS | POSSESSED
_BRAND = re.compile(r"[a-z][A-Z][a-zA-Z]")
_COMMON_ENDING = re.compile(r"\w{3}(ing|ed|ally|ously|ntly|[st]ely|ingly|tions?|ments?|ists|ities|ness)$")


class Entity(NamedTuple):
    """`spans` are token spans, end excluded. `aliases` are the spellings other than `name`."""

    name: str
    aliases: tuple[str, ...]
    spans: tuple[TokenSpan, ...]


class Casing:
    """How a body of text writes each word where grammar does not force a capital."""

    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()

    def add(self, words: Sequence[str], sentence_starts: Iterable[int]) -> None:
        forced = _forced_capitals(words, sentence_starts)
        self._counts.update({word for at, word in enumerate(words) if at not in forced})

    def is_name(self, word: str) -> bool | None:
        """Whether the word usually keeps its capital; None if the text never uses it."""
        capital, small = self._counts[word], self._counts[word.lower()]
        return capital > small if capital or small else None


def find_entities(
    words: Sequence[str], sentence_starts: Sequence[int], casing: Casing | None = None
) -> list[Entity]:
    """The entities of a passage, in order of first mention. `casing` helps with sentences' first words.

    >>> find_entities("Then Dr. Ada King left Peru . King wept .".split(), [0, 7])[0]
    Entity(name='Ada King', aliases=('King',), spans=((2, 4), (7, 8)))
    """
    spans = NameFinder(words, sentence_starts, casing).find(words, sentence_starts)
    return list(group_mentions(words, spans)[1].values())


def group_mentions(words: Sequence[str], spans: Sequence[TokenSpan]) -> tuple[Chains, dict[Key, Entity]]:
    """Merge mentions, however they were found, into entities named by their longest spelling."""
    names = [" ".join(words[start:end]) for start, end in spans]
    chains = Chains(names)
    mentions: dict[Key, list[tuple[str, TokenSpan]]] = {}
    for name, span in zip(names, spans, strict=True):
        mentions.setdefault(chains.find(name) or (name,), []).append((name, span))
    entities = {}
    for chain, found in mentions.items():
        spellings = dict.fromkeys(name for name, _ in found)
        longest = max(spellings, key=lambda name: name.count(" "))
        del spellings[longest]
        entities[chain] = Entity(longest, tuple(spellings), tuple(span for _, span in found))
    return chains, entities


class NameFinder:
    """Finds names in a passage, or in a sentence about it, on the evidence of the passage alone."""

    def __init__(
        self, words: Sequence[str], sentence_starts: Sequence[int], casing: Casing | None = None
    ) -> None:
        forced = _forced_capitals(words, sentence_starts)
        self._casing = casing or Casing()
        self._unforced = {word for at, word in enumerate(words) if at not in forced}
        self._passage = words
        self._passage_spans = list(self._find_whole(words, sentence_starts, forced))
        self._names = {tuple(words[start:end]) for start, end in self._passage_spans}

    def find(self, words: Sequence[str], sentence_starts: Sequence[int]) -> list[TokenSpan]:
        spans: Iterable[TokenSpan] = self._passage_spans
        if words is not self._passage:
            spans = self._find_whole(words, sentence_starts, _forced_capitals(words, sentence_starts))
        found = []
        for start, end in spans:
            cut = self._seam(words, start, end) if end - start > 1 else None
            found += [(start, cut), (cut, end)] if cut else [(start, end)]
        return found

    def _find_whole(
        self, words: Sequence[str], sentence_starts: Sequence[int], forced: set[int]
    ) -> Iterator[TokenSpan]:
        breaks, end = set(sentence_starts), 0
        for start, word in enumerate(words):
            if word.islower() or start < end or not _is_capitalised(word):
                continue
            if title_end := _quoted_title_end(words, start):
                yield start, (end := title_end)
            elif start not in forced or self._opens_name(words, start):
                end = _run_end(words, start, breaks)
                start = _with_particle(words, start)
                start += start > 1 and words[start - 1] == "of" and words[start - 2].lower() == "secretary"
                for first, last in _without_titles(tuple(words[start:end])):
                    yield start + first, start + last

    def _opens_name(self, words: Sequence[str], at: int) -> bool:
        """Whether a word that would have a capital anyway begins a name."""
        word, lower = words[at], words[at].lower()
        if lower in FUNCTION_WORDS and not (word.isupper() and word in self._unforced and len(word) > 1):
            return False
        if word in self._unforced or _bare(word) in TITLES or word.isupper():
            return True
        usually_name = self._casing.is_name(word)
        if usually_name is not None:
            return usually_name
        return lower not in self._unforced and not _COMMON_ENDING.search(lower)

    def _seam(self, words: Sequence[str], start: int, end: int) -> int | None:
        """Where two names run together: "Brazilian | Ana Reis", "Ohio | Democrats"."""
        last, cut = words[end - 1], end - 2
        if last.lower().removesuffix("s") in PARTIES and words[end - 2][0].isupper():
            return end - 1
        if cut == start or not (words[cut - 1][0].isupper() and words[cut][0].isupper()):
            return None
        front = tuple(words[start:cut])
        is_person = (last,) in self._names and last.lower() not in INSTITUTIONS
        if len(front) == 1 and is_people(front[0]):
            return cut if last.lower() not in INSTITUTIONS else None
        return cut if is_person and front in self._names else None


def _forced_capitals(words: Sequence[str], sentence_starts: Iterable[int]) -> set[int]:
    return {0, *sentence_starts, *compress(count(1), map(_CLAUSE_OPENERS.__contains__, words))}


def _is_capitalised(word: str) -> bool:
    return word[:1].isupper() or _BRAND.match(word) is not None


def _bare(word: str) -> str:
    return word.lower().rstrip(".")


def _quoted_title_end(words: Sequence[str], start: int) -> int | None:
    """The end of a title of several words that fills a pair of quotes."""
    if not start or words[start - 1] not in _QUOTES:
        return None
    end = start + 1
    while end < len(words) and (_is_capitalised(words[end]) or words[end] in _TITLE_LINKS):
        end += 1
    closed = any(word in _QUOTES for word in words[end : end + 2]) and not words[end][0].isalnum()
    return (
        end
        if closed and end - start > 1 and _is_capitalised(words[end - 1]) and words[end - 1] != "I"
        else None
    )


def _with_particle(words: Sequence[str], start: int) -> int:
    if start > 1 and words[start - 1] == "-" and words[start - 2] in PARTICLES:
        return start - 2
    return start - 1 if start and words[start - 1] in PARTICLES and words[start - 1] != "&" else start


def _run_end(words: Sequence[str], start: int, breaks: set[int]) -> int:
    """Where a run of capitalised words, and of the small words that link them, ends."""
    end = start + 1
    while end < len(words) and end not in breaks:
        after = end + _link_length(words, start, end)
        if after < len(words) and after not in breaks and _continues_name(words[after]):
            end = after + 1
        elif _is_hyphenated_syllable(words, start, end):
            end += 2
        elif words[end] in NAME_NOUNS or _is_own_number(words[end - 1], words[end]):
            return end + 1
        else:
            break
    return end


def _continues_name(word: str) -> bool:
    return _is_capitalised(word) and word != "I" and word.lower() not in DAYS


def _is_own_number(name_word: str, word: str) -> bool:
    return (word.isdigit() and name_word.lower() in NUMBERED) or (name_word, word) == ("War", "I")


def _link_length(words: Sequence[str], start: int, at: int) -> int:
    """How many small words at this place can join two parts of a name."""
    word, following = words[at], words[at + 1] if at + 1 < len(words) else ""
    if word in PARTICLES:
        return 2 if following == "-" or following in PARTICLES else 1
    if word in ("of", "for", "on") and words[at - 1].lower() in INSTITUTIONS:
        return 2 if following == "the" else 1
    if word == "and":
        if at + 2 < len(words) and words[at + 2].istitle() and words[at + 2].lower() in AGENCIES:
            return 1
        return int("for" in words[start:at] or ("of" in words[start:at] and words[start] == "Department"))
    if word == "-":
        return int(not (is_people(words[at - 1]) or is_people(following)))
    return int(word in _POSSESSIVES and following.lower() in POSSESSED)


def _is_hyphenated_syllable(words: Sequence[str], start: int, at: int) -> bool:
    """As in "Kim Dae - jung", but not "New York - based"."""
    if words[at] != "-" or at - start != 2 or at + 1 == len(words):
        return False
    syllable = words[at + 1]
    short = max(map(len, words[start : at + 2])) <= 5
    return short and syllable.islower() and syllable not in _NOT_SYLLABLES


@lru_cache(maxsize=1 << 16)
def _without_titles(words: tuple[str, ...]) -> tuple[TokenSpan, ...]:
    """The names left in a run once its titles are cut out: "[Irish] Prime Minister [Ann Daly]"."""
    names: list[TokenSpan] = []
    begin = 0
    if words and words[-1].lower() not in _INSTITUTION_ENDS:
        for at in range(len(words)):
            if _bare(words[at]) in TITLES:
                stop = at
                while stop > begin and _bare(words[stop - 1]) in TITLE_MODIFIERS:
                    stop -= 1
                names += _trimmed(words, begin, stop)
                begin = at + 1
    return (*names, *_trimmed(words, begin, len(words)))


def _trimmed(words: Sequence[str], start: int, end: int) -> Iterator[TokenSpan]:
    """The span without loose links at its ends, unless it then names nothing."""
    while start < end and words[start] in _TITLE_LINKS:
        start += 1
    while start < end and words[end - 1] in _TITLE_LINKS:
        end -= 1
    if end - start == 1:
        word, bare = words[start], _bare(words[start])
        is_acronym = word.isupper() and len(word) > 1
        if bare in NOT_NAMES or (bare in FUNCTION_WORDS and not is_acronym) or not _is_capitalised(word):
            return
    if start < end and not all(_bare(word) in MONTHS or word == "-" for word in words[start:end]):
        yield start, end
