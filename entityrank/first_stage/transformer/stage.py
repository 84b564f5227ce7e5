"""A pretrained reader as a second stage. It reads the few sentences that the phrase model favours."""

from dataclasses import dataclass, replace
from itertools import accumulate

import numpy as np

from entityrank._runtime.hashes import word_hash
from entityrank.candidates.case import Case
from entityrank.candidates.mentions import find_candidates
from entityrank.data.example import Example, Span
from entityrank.data.ranking import Phrase, answer_key, are_phrases
from entityrank.errors import InputError
from entityrank.features.stage import Selection, Stage
from entityrank.features.wh.templates import TRANSFORMER_COLUMNS
from entityrank.first_stage.phrase.model import PhraseModel
from entityrank.first_stage.transformer.download import DEFAULT_READER
from entityrank.first_stage.transformer.reader import PIECE, Logits, Transformer, load_transformer
from entityrank.text.arrays import TERMINAL, Ints, Records
from entityrank.text.parse_cache import ParseCache
from entityrank.text.sentences import Sentence

_SPANS_WEIGHED = 40
_LEAST_LOG = -25.0


@dataclass(frozen=True)
class TransformerStage(Stage):
    """Unless the phrase model's favourite reaches `sure`, `reader` reads its likeliest sentences.

    It reads the best and the one before it, and then more until they hold `coverage` of the probability or `tokens`
    tokens. Its best `spans` join the candidates.
    """

    name = "transformer"
    needs = (PhraseModel,)

    reader: str = DEFAULT_READER
    sure: float = 0.97
    coverage: float = 0.995
    tokens: int = 150
    spans: int = 5

    def __post_init__(self) -> None:
        is_named = isinstance(self.reader, str) and self.reader
        if not (
            is_named
            and 0 <= self.sure <= 1
            and 0 < self.coverage <= 1
            and self.tokens >= 1
            and self.spans >= 0
        ):
            raise InputError(
                "the transformer stage needs a reader's name, sure and coverage from 0 to 1, tokens >= 1 and spans >= 0"
            )

    def run(self, selections: list[Selection]) -> list[Selection]:
        transformer = load_transformer(self.reader)
        excerpts = {
            number: Excerpt(case, self._sentences(case))
            for number, (case, *_) in enumerate(selections)
            if len(case.mentions)
            and np.bincount(case.mentions["candidate"], case.scores_of(PhraseModel.name).chances).max()
            <= self.sure
        }
        heard = dict(zip(excerpts, _read(transformer, list(excerpts.values())), strict=True))
        return [
            self._joined(each, excerpts[n], heard[n]) if n in heard else each
            for n, each in enumerate(selections)
        ]

    def _sentences(self, case: Case) -> Ints:
        lengths = np.diff(case.passage.bounds)
        shares = np.bincount(
            case.mentions["sentence"], case.scores_of(PhraseModel.name).chances, len(lengths)
        )
        order = np.argsort(-shares, kind="stable")[: np.count_nonzero(shares)]
        order = order[: max(shares[order].cumsum().searchsorted(self.coverage) + 1, 2)]
        # The sentence before the best one often names what that one calls "it", so these two are always read.
        always = np.arange(max(order[0] - 1, 0), order[0] + 1)
        order = np.append(always, order[~np.isin(order, always)])
        return np.sort(order[: max(lengths[order].cumsum().searchsorted(self.tokens, "right"), len(always))])

    def _joined(self, earlier: Selection, excerpt: "Excerpt", logits: Logits) -> Selection:
        """The reader's best spans are kept, whether they were candidates before, were pruned, or are new."""
        logits, total, text = excerpt.in_passage(logits), logits.total(), earlier.case.passage.text
        spans = {
            span: score
            for span, score in logits.best_spans(text, _SPANS_WEIGHED).items()
            if excerpt.holds(span)
        }
        best = dict(list(spans.items())[: self.spans])
        case = (
            _with_phrases(earlier.case, list(best)) if are_phrases(earlier.case.candidates) else earlier.case
        )
        columns = case.scores[self.name] = _columns(case, logits, total, spans)
        order = earlier.order
        if case is not earlier.case:
            places = {each.name: number for number, each in enumerate(case.candidates)}
            order = np.array([places[each.name] for each in earlier.case.candidates])[order]
        kept, pruned = np.split(order, [len(earlier.kept)])
        columns["is_added"] = ~np.isin(np.arange(case.size), order)
        favoured = {answer_key(text[start:end]) for start, end in best}
        kept = np.union1d(
            kept, [n for n, each in enumerate(case.candidates) if answer_key(each.name) in favoured]
        ).astype(np.int64)
        stays_pruned = ~np.isin(pruned, kept)
        return Selection(case, np.concatenate([kept, pruned[stays_pruned]]), earlier.margins[stays_pruned])


class Excerpt:
    """Some sentences as one text. A heading or row gets a full stop, so that it does not run into the next."""

    def __init__(self, case: Case, sentences: Ints) -> None:
        text, bounds, self.question = case.passage.text, case.passage.bounds, case.question.text
        firsts, lasts = case.tokens[bounds[sentences]], case.tokens[bounds[sentences + 1] - 1]
        self._starts, self._ends = firsts["start"], lasts["end"]
        parts = [
            text[start:end] + (" " if traits & TERMINAL or text[end - 1] in ':"”)' else ". ")
            for start, end, traits in zip(self._starts, self._ends, lasts["traits"], strict=True)
        ]
        self.text, self._offsets = "".join(parts).rstrip(), np.array([0, *accumulate(map(len, parts[:-1]))])

    def in_passage(self, logits: Logits) -> Logits:
        """With the passage's offsets, and without the added stops."""
        pieces = logits.pieces.copy()
        part = self._offsets.searchsorted(pieces["start"], "right") - 1
        pieces["start"] += self._starts[part] - self._offsets[part]
        pieces["end"] = np.minimum(pieces["end"] + self._starts[part] - self._offsets[part], self._ends[part])
        return logits._replace(pieces=pieces[pieces["start"] < pieces["end"]])

    def holds(self, span: Span) -> bool:
        """Whether it lies within one of the sentences."""
        return bool(((self._starts <= span[0]) & (span[1] <= self._ends)).any())


def _read(transformer: Transformer, excerpts: list[Excerpt]) -> list[Logits]:
    """Logits are kept on disk as parses are, so that extracting again costs little."""
    cache, keys = (
        ParseCache(transformer.id),
        [word_hash(f"{each.question}\n{each.text}") for each in excerpts],
    )
    stored, new = cache.get(keys), {}
    for key, excerpt in zip(keys, excerpts, strict=True):
        if key not in stored:
            pieces, no_answer = transformer.read(excerpt.question.replace(" ?", "?"), excerpt.text)
            stored[key] = new[key] = np.float64(no_answer).tobytes() + pieces.tobytes()
    cache.put(new)
    return [
        Logits(np.frombuffer(stored[key][8:], PIECE), float(np.frombuffer(stored[key][:8])[0]))
        for key in keys
    ]


def _with_phrases(case: Case, spans: list[Span]) -> Case:
    """The case with these spans among its phrases. One that spells a known phrase becomes a mention of it."""
    passage, phrases = case.passage, {each.name: each for each in case.candidates}
    names = {answer_key(name): name for name in phrases}
    for start, end in spans:
        name = " ".join(passage.text[start:end].split())
        known = phrases.get(name := names.setdefault(answer_key(name), name), Phrase(name, (), ()))
        if not any(first < end and start < last for first, last in known.mentions or ()):
            phrases[name] = replace(known, mentions=tuple(sorted([*(known.mentions or ()), (start, end)])))
    if (candidates := tuple(phrases.values())) == case.candidates:
        return case
    example = Example(passage.text, case.question.text, candidates=candidates, language=passage.language)
    tokens = passage.tokens.copy()
    found = find_candidates(example, tokens, Sentence("", tokens[:0]), 0)
    widened = replace(passage, tokens=tokens, candidates=found.candidates, mentions=found.mentions, memo={})
    return case.with_passage(widened)


def _columns(case: Case, logits: Logits, total: float, spans: dict[Span, float]) -> Records:
    columns = np.zeros(case.size, TRANSFORMER_COLUMNS)
    starts, ends = case.tokens["start"][case.mentions["start"]], case.tokens["end"][case.mentions["end"] - 1]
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
    columns["overlap"] = case.best(2 * shared / ((ends - starts)[:, None] + lasts - firsts) @ chances)[:, 0]
    for name, own, every in (("start", opens, "opens"), ("end", closes, "closes")):
        columns[name] = case.best((own - logits.pieces[every].max(initial=_LEAST_LOG)).clip(_LEAST_LOG))[:, 0]
    return columns
