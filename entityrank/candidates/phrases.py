"""Candidates for a plain question: the phrases of the sentences that share most words with it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import NamedTuple, TypeVar

import numpy as np

from entityrank.candidates.annotation import annotate
from entityrank.candidates.constituents import WIDER_FAMILIES, ParsedSentence, noun_groups
from entityrank.candidates.finders import Finder
from entityrank.candidates.patterns import whole_value
from entityrank.data.answers import answer_key, normalize_answer
from entityrank.data.example import Example, Span
from entityrank.data.ranking import Phrase
from entityrank.text import grammar
from entityrank.text.arrays import Arcs, Ints, Tokens, is_content
from entityrank.text.ner import EntitySpans, recognize
from entityrank.text.parser import Parser
from entityrank.text.sentences import Sentence
from entityrank.text.tokens import tokenize_passage, tokenize_phrase

_MOST_SENTENCES = 6  # these give their entities and noun groups
_MOST_CLOSE_SENTENCES = 3  # and these all their phrases,
_CLOSE_SHARE = 0.5  # if they match this well beside the best
_MOST_ECHOED_WORDS = 2
_MOST_PHRASES = 600


class Found(NamedTuple):
    kind: str
    is_plain: bool  # an entity, a value or a noun group


class _Stretch(NamedTuple):
    """`first` and `last` count the passage's tokens. `phrase` has this one mention."""

    first: int
    last: int
    phrase: Phrase
    key: str
    is_plain: bool


class Text:
    """A passage in sentences."""

    def __init__(self, text: str, tokenized: bool, language: str) -> None:
        self.text, self.tokens = text, tokenize_passage(text, tokenized, language)
        self.bounds = np.flatnonzero(np.diff(self.tokens["sentence"], prepend=-1, append=-1))

    @classmethod
    def of(cls, example: Example) -> "Text":
        return Text(example.passage, example.tokenized, example.language)

    def sentence(self, number: int) -> Sentence:
        return Sentence(self.text, self.tokens[self.bounds[number] : self.bounds[number + 1]])

    def revised(self, number: int, parsed: dict[Span, Found]) -> dict[Span, Found]:
        """A sentence's candidate spans, given those of its parse and entities."""
        return parsed


SomeText = TypeVar("SomeText", bound=Text)


class Search(NamedTuple):
    """Where to look for one question's answer. `sentences` says of each whether it is close."""

    text: Text
    sentences: dict[int, bool]
    asked: Tokens


def with_phrases(examples: Sequence[Example], parser: Parser) -> list[Example]:
    """The examples, with phrases for those that have no candidates, and each question properly closed."""
    searches = []
    for example, text in zip(examples, texts_of(examples, Text.of), strict=True):
        asked = tokenize_phrase(example.question, example.tokenized, example.language)
        searches.append(Search(text, _best_sentences(text, _stems(asked)), asked))
    return found_in([replace(each, question=closed(each)) for each in examples], searches, parser)


def texts_of(examples: Sequence[Example], kind: Callable[[Example], SomeText]) -> list[SomeText]:
    """Questions on one passage share its text."""
    keys = [(example.passage, example.tokenized, example.language, example.blocks) for example in examples]
    texts = {key: kind(example) for key, example in dict(zip(keys, examples, strict=True)).items()}
    return [texts[key] for key in keys]


def closed(example: Example) -> str:
    """A plain question as the parser knows them best: with a capital and one question mark."""
    if example.has_blank:
        return example.question
    words = example.question.strip().rstrip("?.! ")
    return f"{words[:1].upper()}{words[1:]} ?"


def found_in(examples: Sequence[Example], searches: Sequence[Search], parser: Parser) -> list[Example]:
    """The examples, with the phrases of its search for each that has no candidates."""
    wanted = [
        search for example, search in zip(examples, searches, strict=True) if example.candidates is None
    ]
    found = phrases_of(wanted, parser)
    return [replace(each, candidates=next(found)) if each.candidates is None else each for each in examples]


def phrases_of(searches: Sequence[Search], parser: Parser) -> Iterator[tuple[Phrase, ...]]:
    """Each sentence is parsed and cut up once, however many searches want it."""
    sentences = {(text, number): text.sentence(number) for text, numbers, _ in searches for number in numbers}
    parser.prepare(sentences.values())
    written = [text[tokens["start"][0] : tokens["end"][-1]] for text, tokens in sentences.values()]
    stretches = {
        (text, number): _stretches(
            text, number, text.revised(number, _parsed(sentence, parser.arcs(sentence), named))
        )
        for ((text, number), sentence), named in zip(
            sentences.items(), recognize(written, parser.pipeline), strict=True
        )
    }
    return (_phrases(search, stretches) for search in searches)


def _stems(asked: Tokens) -> Ints:
    return np.unique(asked["stem"][is_content(asked)])


def _best_sentences(text: Text, stems: Ints) -> dict[int, bool]:
    """A sentence's relevance is the sum, over the stems that it holds, of 1 / √(sentences that hold the stem)."""
    found = text.tokens[np.isin(text.tokens["stem"], stems)]
    holds = np.zeros((len(text.bounds) - 1, len(stems)))
    holds[found["sentence"], stems.searchsorted(found["stem"])] = 1
    relevance = (holds / np.sqrt(holds.sum(axis=0).clip(1))).sum(axis=1)
    best = np.argsort(-relevance, kind="stable")[:_MOST_SENTENCES].tolist()
    least = _CLOSE_SHARE * relevance.max()
    return {n: rank < _MOST_CLOSE_SENTENCES and relevance[n] >= least for rank, n in enumerate(best)}


def _parsed(sentence: Sentence, arcs: Arcs, entities: EntitySpans) -> dict[Span, Found]:
    tokens = sentence.tokens
    parsed, starts, ends = ParsedSentence(tokens, arcs), tokens["start"].tolist(), tokens["end"].tolist()
    kinds = {}
    for start, end, label in entities:
        first = int(tokens["end"].searchsorted(starts[0] + start, "right"))
        last = int(tokens["start"].searchsorted(starts[0] + end))
        kinds[parsed.trimmed(first, last) or (first, last)] = label
    plain = {*kinds, *(parsed.trimmed(*span) for span in noun_groups(parsed))}
    wider = {parsed.trimmed(*span) for span in set(chain.from_iterable(f(parsed) for f in WIDER_FAMILIES))}
    return {
        (starts[parsed.with_article(first, last)], ends[last - 1]): Found(
            kinds.get((first, last), ""), (first, last) in plain
        )
        for first, last in sorted(span for span in plain | wider if span and span[0] < span[1])
    }


def _stretches(passage: Text, number: int, found: dict[Span, Found]) -> list[_Stretch]:
    """Each span as a whole value: `5` of `-5%` is not offered."""
    (text, tokens), opening = passage.sentence(number), passage.bounds[number]
    whole, closing = dict[Span, Found](), int(tokens["end"][-1])
    for span, each in found.items():
        if known := whole.get(span := whole_value(text, span, closing)):
            is_vague = each.kind in ("", "CARDINAL") and known.kind
            each = Found(known.kind if is_vague else each.kind, each.is_plain or known.is_plain)
        whole[span] = each
    starts, ends = np.array(list(whole), np.int64).reshape(-1, 2).T
    firsts = (opening + tokens["end"].searchsorted(starts, "right")).tolist()
    lasts = (opening + tokens["start"].searchsorted(ends)).tolist()
    return [
        _Stretch(first, last, Phrase(name, (), (span,), kind), answer_key(name), is_plain)
        for (span, (kind, is_plain)), first, last in zip(whole.items(), firsts, lasts, strict=True)
        if normalize_answer(name := " ".join(text[span[0] : span[1]].split()))
    ]


def _phrases(search: Search, stretches: dict[tuple[Text, int], list[_Stretch]]) -> tuple[Phrase, ...]:
    """Stretches that spell one answer are one phrase, named as in the best sentence."""
    alike: dict[str, list[Phrase]] = {}
    echoes: dict[str, list[Phrase]] = {}
    tokens, offers_choice = search.text.tokens, grammar.OR in search.asked["word"]
    content = is_content(tokens)
    asked = (_stems(search.asked)[:, None] == tokens["stem"]).any(axis=0) & content
    content_before, asked_before = [0, *content.cumsum().tolist()], [0, *asked.cumsum().tolist()]
    for number, is_close in search.sentences.items():
        for first, last, phrase, key, is_plain in stretches[search.text, number]:
            if is_close or is_plain:
                repeated = asked_before[last] - asked_before[first]
                words = content_before[last] - content_before[first]
                is_echo = repeated > _MOST_ECHOED_WORDS or (0 < repeated == words and not offers_choice)
                (echoes if is_echo and not phrase.kind else alike).setdefault(key, []).append(phrase)
    chosen = list((alike or echoes).values())[:_MOST_PHRASES]
    return tuple(each[0] if len(each) == 1 else _joined(each) for each in chosen)


def _joined(alike: list[Phrase]) -> Phrase:
    kind = next((each.kind for each in alike if each.kind), "")
    return Phrase(
        alike[0].name, (), tuple(sorted({span for each in alike for span in each.mentions or ()})), kind
    )


PHRASES = Finder(
    lambda examples, parser, components: annotate(with_phrases(examples, parser)), uses_pipeline=True
)
