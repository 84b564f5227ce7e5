"""What the pretrained models are given of a passage, and what they make of it."""

from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import NamedTuple, Self

import numpy as np

from entityrank._runtime.hashes import word_hash
from entityrank.candidates.case import Case
from entityrank.data.answers import answer_key
from entityrank.data.example import Span
from entityrank.features.wh.context import structure_of
from entityrank.features.wh.pretrained import READER_COLUMNS
from entityrank.first_stage.transformer.reader import PIECE, Logits, Transformer
from entityrank.text.arrays import TERMINAL, Ints, Records
from entityrank.text.parse_cache import ParseCache
from entityrank.text.structure import SECTION_MARK

_SPANS_WEIGHED = 40
_LEAST_LOG = -25.0
_LONGEST_HEADING = 80  # in characters
_PRONOUNS = list(map(word_hash, ("he", "she", "it", "they", "his", "her", "its", "their", "this", "these")))
_OPENING = 2  # in tokens


class Excerpt:
    """Some sentences as one text, after a `lead`. A heading or row gets a full stop, to part it from the next."""

    def __init__(self, case: Case, sentences: Ints, lead: str = "") -> None:
        text, bounds, self.question = case.passage.text, case.passage.bounds, case.question.text
        firsts, lasts = case.tokens[bounds[sentences]], case.tokens[bounds[sentences + 1] - 1]
        self.sentences, self._starts, self._ends = sentences, firsts["start"], lasts["end"]
        parts = [
            text[start:end] + (" " if traits & TERMINAL or text[end - 1] in ':"”)' else ". ")
            for start, end, traits in zip(self._starts, self._ends, lasts["traits"], strict=True)
        ]
        self.text = lead + "".join(parts).rstrip()
        self._offsets = np.array(list(accumulate(map(len, parts[:-1]), initial=len(lead))))

    @classmethod
    def under_heading(cls, case: Case, sentence: int) -> Self:
        """One sentence, after its document's subject and its heading; and after the one before, if it refers back."""
        structure, first = structure_of(case), case.passage.bounds[sentence]
        part, stops = structure.part_at[first], np.append(structure.starts[1:], len(case.tokens))

        def text_of(number: int) -> str:
            tokens = case.tokens[structure.starts[number] : stops[number]]
            return case.passage.text[tokens["start"][0] : tokens["end"][-1]] if number >= 0 else ""

        places = text_of(structure.section[part]).removeprefix(SECTION_MARK.strip()).split(" / ")
        heading = text_of(structure.heading[part]) or places[-1]
        names = dict.fromkeys(each.strip(":. ")[:_LONGEST_HEADING] for each in (places[0], heading))
        refers_back = first not in structure.paragraph_starts and any(
            word in _PRONOUNS for word in case.tokens["word"][first : first + _OPENING].tolist()
        )
        sentences = np.arange(sentence - refers_back, sentence + 1)
        return cls(case, sentences, "".join(f"{each}. " for each in names if each))

    def in_passage(self, logits: Logits) -> Logits:
        """With the passage's offsets, and without the lead and the added stops."""
        pieces = logits.pieces[logits.pieces["start"] >= self._offsets[0]]
        part = self._offsets.searchsorted(pieces["start"], "right") - 1
        pieces["start"] += self._starts[part] - self._offsets[part]
        pieces["end"] = np.minimum(pieces["end"] + self._starts[part] - self._offsets[part], self._ends[part])
        return logits._replace(pieces=pieces[pieces["start"] < pieces["end"]])

    def holds(self, span: Span) -> bool:
        """Whether it lies within one of the sentences."""
        return bool(((self._starts <= span[0]) & (span[1] <= self._ends)).any())


class SpanScores(NamedTuple):
    """A reader's view of one excerpt, in the passage's offsets, so that it holds whatever the candidates are.

    `spans` has the best, first. `added` names the candidates that only this reader found.
    """

    sentences: Ints
    logits: Logits
    total: float
    spans: dict[Span, float]
    added: frozenset[str] = frozenset()

    @classmethod
    def of(cls, case: Case, excerpt: Excerpt, logits: Logits) -> Self:
        own = excerpt.in_passage(logits)
        spans = own.best_spans(case.passage.text, _SPANS_WEIGHED)
        held = {span: score for span, score in spans.items() if excerpt.holds(span)}
        return cls(excerpt.sentences, own, logits.total(), held)

    def columns(self, case: Case) -> Records:
        (_, logits, total, spans, added), columns = self, np.zeros(case.size, READER_COLUMNS)
        starts, ends = (
            case.tokens["start"][case.mentions["start"]],
            case.tokens["end"][case.mentions["end"] - 1],
        )
        opens, closes = logits.edges(np.column_stack([starts, ends]))
        scores = np.full(case.size, total + _LEAST_LOG)
        np.maximum.at(scores, case.mentions["candidate"], opens + closes)
        # "the Nile" and "Nile" are one answer, so their chances add up.
        spelt: dict[str, float] = {}
        for (start, end), score in spans.items():
            key = answer_key(case.passage.text[start:end])
            spelt[key] = np.logaddexp(spelt.get(key, -np.inf), score)
        scores = np.maximum(scores, [spelt.get(answer_key(each.name), -np.inf) for each in case.candidates])
        firsts, lasts = np.array(list(spans), np.int64).reshape(-1, 2).T
        shared = (np.minimum(ends[:, None], lasts) - np.maximum(starts[:, None], firsts)).clip(0)
        chances = np.exp(np.array(list(spans.values())) - total)
        columns["was_read"], columns["log_probability"] = 1, scores - total
        columns["over_no_answer"], columns["answerable"] = scores - logits.no_answer, total - logits.no_answer
        columns["overlap"] = case.best(2 * shared / ((ends - starts)[:, None] + lasts - firsts) @ chances)[
            :, 0
        ]
        for name, own, every in (("start", opens, "opens"), ("end", closes, "closes")):
            columns[name] = case.best((own - logits.pieces[every].max(initial=_LEAST_LOG)).clip(_LEAST_LOG))[
                :, 0
            ]
        columns["is_added"] = [each.name in added for each in case.candidates]
        return columns


def read(reader: Transformer, excerpts: Sequence[Excerpt]) -> list[Logits]:
    def packed(question: str, text: str) -> bytes:
        pieces, no_answer = reader.read(question, text)
        return np.float64(no_answer).tobytes() + pieces.tobytes()

    return [
        Logits(np.frombuffer(each[8:], PIECE), float(np.frombuffer(each[:8])[0]))
        for each in _cached(reader, excerpts, packed)
    ]


def relevances(cross_encoder: Transformer, excerpts: Sequence[Excerpt]) -> list[float]:
    stored = _cached(
        cross_encoder, excerpts, lambda *pair: np.float64(cross_encoder.relevance(*pair)).tobytes()
    )
    return np.frombuffer(b"".join(stored)).tolist()


def _cached(model: Transformer, excerpts: Sequence[Excerpt], run: Callable[[str, str], bytes]) -> list[bytes]:
    """Outputs are kept on disk as parses are, so that extracting again costs little."""
    cache, keys = ParseCache(model.id), [word_hash(f"{each.question}\n{each.text}") for each in excerpts]
    stored, new = cache.get(keys), {}
    for key, excerpt in zip(keys, excerpts, strict=True):
        if key not in stored:
            stored[key] = new[key] = run(excerpt.question.replace(" ?", "?"), excerpt.text)
    cache.put(new)
    return [stored[key] for key in keys]
