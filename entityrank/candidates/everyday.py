"""`phrases.v2`: phrases and everyday values, from the sentences of a document that best match the question."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from entityrank.candidates.annotation import Passage, Question, annotate
from entityrank.candidates.finders import Finder
from entityrank.candidates.mentions import find_candidates
from entityrank.candidates.name_matching import NameMatcher
from entityrank.candidates.patterns import EMOJI, find_atoms, find_patterns
from entityrank.candidates.phrases import Found, Search, Text, closed, phrases_of, texts_of
from entityrank.candidates.synonyms import Phrasing, likeness
from entityrank.candidates.word_matches import MatchedQuestion, PassageWords, Surroundings, WordMatches
from entityrank.data.example import PLACEHOLDER, Example, Span, find_blanks
from entityrank.data.ranking import Phrase
from entityrank.documents.blocks import Block
from entityrank.text import arrays
from entityrank.text.parser import Parser
from entityrank.text.sentences import Sentence
from entityrank.text.structure import Role
from entityrank.text.tokens import LONGEST_SENTENCE, tokenize_phrase

_MOST_SENTENCES = 20
# So many sentences give all their phrases, if they match this well beside the best.
_MOST_CLOSE_SENTENCES, _CLOSE_SHARE = 4, 0.55
# Added to a sentence's relevance: if it holds a number that is wanted; for each e-fold of its length.
_FOR_NUMBER, _FOR_LENGTH = 0.15, -0.03
_WANTS_NUMBER = re.compile(
    r"\bhow (?:many|much|long|big|large|old|soon|far)|^when|\b(?:year|date|percent\w*|number|rate|share|version)\b",
    re.IGNORECASE,
)
_FALSE_END = re.compile(r"(?:\.\)?[:;,]|\b(?i:nos?|approx|eg|ie|fig|vol|sec|art|ext|pp?)\. [\d$])\Z")
# No token holds these, since the parser takes `-5` for punctuation and an emoji for a name. An answer keeps its sign.
_MISLEADING = re.compile(rf"[{EMOJI}]|(?<=[\w:=] )(?<!\d )[-−](?=\d)")
_NUMBER = re.compile(r"\d+(?:[.,]\d+)+")
_LONGEST_PART = 200  # in characters, of a cell, field or line that is a candidate as a whole
_TRIMMED = re.compile(r"[-*•#>\s]*?(\S(?<![*•#>])(?<!-(?=\s)).*?)(?:[:;,\s]|(?<=[a-z)\d]{3})\.)*", re.DOTALL)


class DocumentText(Text):
    """A passage that may hold headings, fields and rows."""

    most_tokens = 360  # in the sentences that give their entities, values and noun groups

    def __init__(self, example: Example, components: Mapping[str, Any]) -> None:
        text = example.passage
        super().__init__(_MISLEADING.sub(" ", text), example.tokenized, example.language)
        self.text = text
        self._rejoin_sentences(example.blocks)
        self._vocabulary = components["vocabulary"]
        self._words = PassageWords(
            text, self.tokens, self._vocabulary, components["vectors"].unit, example.blocks
        )
        self.structure, self._phrasing = self._words.structure, Phrasing(text, self.tokens)

    def _rejoin_sentences(self, blocks: Sequence[Block]) -> None:
        """The full stop of `No.: 5` or `approx. 20` ends nothing, nor does one in a short cell or its label."""
        in_cell = np.zeros(len(self.text), np.bool_)
        for block in blocks:
            if block.kind in ("cell", "field") and len(block.text) <= _LONGEST_PART:
                is_labelled = self.text.endswith(label := f"{block.label}: ", 0, block.start)
                in_cell[block.start - is_labelled * len(label) + 1 : block.end] = True
        starts, bounds = self.tokens["start"].tolist(), [0]
        for first, stop in pairwise(self.bounds[1:].tolist()):
            seam = self.text[max(starts[first] - 9, 0) : starts[first] + 1]
            if (
                not (in_cell[starts[first]] or _FALSE_END.search(seam))
                or stop - bounds[-1] > LONGEST_SENTENCE
            ):
                bounds.append(first)
        self.bounds = np.array([*bounds, len(starts)])
        self.tokens["sentence"] = np.repeat(np.arange(len(bounds)), np.diff(self.bounds))

    def matched(self, example: Example) -> MatchedQuestion:
        """The question in this passage's spelling, with its words looked for."""
        typed = _tokenized(closed(example), example)
        text = self._phrasing.respelt(typed.text, typed.tokens, self._vocabulary)
        question = typed if text == typed.text else _tokenized(text, example)
        named = arrays.with_stop_word_names(question.tokens)
        words = self._phrasing.widened(self._words.match(text, named, likeness), text, question.tokens)
        return MatchedQuestion(text, question.tokens, question.blank, words)

    def with_candidates(self, example: Example, phrases: tuple[Phrase, ...]) -> Passage:
        """What `annotate` would give, without splitting the text again."""
        tokens = self.tokens.copy()
        found = find_candidates(replace(example, candidates=phrases), tokens, Sentence("", tokens[:0]), 0)
        bounds, matcher = self.bounds.astype(np.int32), NameMatcher([])
        return Passage(self.text, tokens, bounds, *found, matcher, example.tokenized, example.language, None)

    def revised(self, number: int, parsed: dict[Span, Found]) -> dict[Span, Found]:
        """With values and whole fields, and without what cuts an identifier, a number or a cell."""
        first, stop = self.bounds[number : number + 2].tolist()
        structure, starts, ends = self.structure, self.tokens["start"], self.tokens["end"]
        shift, found = int(starts[first]), dict(parsed)
        sentence = self.text[shift : ends[stop - 1]]
        atoms = find_atoms(sentence)
        for (start, end), kind in (*find_patterns(sentence), *atoms):
            known = found.get(span := (shift + start, shift + end), Found("", True)).kind
            found[span] = Found(known if kind in ("", "CARDINAL", "REASON") and known else kind, True)
        parts = structure.part_at[first:stop]
        for part in np.unique(parts[structure.role[parts] != Role.PROSE]).tolist():
            places = first + np.flatnonzero(parts == part)
            start, end = int(starts[places[0]]), int(ends[places[-1]])
            if end - start <= _LONGEST_PART and (whole := _TRIMMED.fullmatch(self.text, start, end)):
                found[whole.span(1)] = Found(found.get(whole.span(1), Found("", True)).kind, True)
        spans = np.array(list(found), np.int64).reshape(-1, 2)
        opening = structure.part_at[ends.searchsorted(spans[:, 0], "right")]
        closing = structure.part_at[starts.searchsorted(spans[:, 1]) - 1]
        is_header = (structure.role[opening] == Role.LABEL) & (structure.column[opening] > 0)
        sound = (opening == closing) & ~is_header
        for start, end in (*(span for span, _ in atoms), *map(re.Match.span, _NUMBER.finditer(sentence))):
            sound &= ~((shift + start < spans) & (spans < shift + end)).any(axis=1)
        return {span: each for (span, each), is_sound in zip(found.items(), sound, strict=True) if is_sound}

    def best_sentences(self, words: WordMatches, question: str) -> dict[int, bool]:
        """Each with whether it is close."""
        relevance = Surroundings.of(words, self.structure, self.bounds).relevance
        lengths = np.diff(self.bounds)
        merit = relevance + _FOR_LENGTH * np.log(lengths.clip(12)) + self._promise(words, question)
        order = np.argsort(-merit, kind="stable")
        order = order[self.structure.role[self.structure.part_at[self.bounds[order]]] != Role.SECTION]
        best = order[:_MOST_SENTENCES]
        best = best[
            (lengths[best].cumsum() <= self.most_tokens) | (np.arange(len(best)) < _MOST_CLOSE_SENTENCES)
        ]
        least = _CLOSE_SHARE * relevance.max()
        return {
            n: rank < _MOST_CLOSE_SENTENCES and relevance[n] >= least for rank, n in enumerate(best.tolist())
        }

    def _promise(self, words: WordMatches, question: str) -> np.ndarray:
        """What speaks for each sentence, besides the question's words."""
        has_number = np.logical_or.reduceat(self.tokens["traits"] & arrays.NUMBER > 0, self.bounds[:-1])
        return _FOR_NUMBER * has_number * bool(_WANTS_NUMBER.search(question))


def _find(
    kind: type[DocumentText], examples: Sequence[Example], parser: Parser, components: Mapping[str, Any]
) -> Iterator[tuple[Passage, Question]]:
    texts = texts_of(examples, partial(kind, components=components))
    questions = [text.matched(example) for example, text in zip(examples, texts, strict=True)]
    searches = [
        Search(text, text.best_sentences(question.words, question.text), question.tokens)
        for example, text, question in zip(examples, texts, questions, strict=True)
        if example.candidates is None
    ]
    found = phrases_of(searches, parser)
    for example, text, question in zip(examples, texts, questions, strict=True):
        if example.candidates is None and PLACEHOLDER not in example.passage:
            yield text.with_candidates(example, next(found)), question
            continue
        candidates = next(found) if example.candidates is None else example.candidates
        passage, plain = next(annotate([replace(example, question=question.text, candidates=candidates)]))
        is_whole = len(passage.tokens) == len(text.tokens)  # not if a blanked sentence was taken out
        yield passage, replace(question, tokens=plain.tokens) if is_whole else plain


def _tokenized(question: str, example: Example) -> Question:
    blank = next(iter(find_blanks(question)), (len(question), len(question)))
    tokens = tokenize_phrase(_MISLEADING.sub(" ", question), example.tokenized, example.language, blank)
    return Question(question, tokens, int(np.argmax(tokens["traits"] & arrays.BLANK)))


def finder_of(kind: type[DocumentText]) -> Finder:
    needs = ("vocabulary", "vectors")
    return Finder(partial(_find, kind), uses_pipeline=True, needs=needs, reads_documents=True)


EVERYDAY_PHRASES = finder_of(DocumentText)
