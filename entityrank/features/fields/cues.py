"""Sparse features of spans, which the first stage weighs. They are the same for every field.

A span's features are those of its first token, its last, its head, its words, its sentence and itself. So a token's
are found once, however many spans share it.
"""

from collections.abc import Iterator
from functools import cache

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from entityrank.candidates.field_text import (
    COMPANY_WORDS,
    FIGURES,
    LINE,
    LOWER,
    PUNCTUATION,
    TITLE,
    UPPER,
    FieldText,
    symbol,
    word_vectors,
)
from entityrank.text.arrays import Bools, Floats, Ints
from entityrank.text.typed_values import KINDS, NUMBER

# A cue is named `family.detail`. Its scale is the spread of the prior on its weights.
SCALES = {
    "words.edge": 1.0,
    "words.inside": 1.0,
    "words.lines": 4.0,
    "words.head": 0.7,
    "words.known": 2.0,
    "meaning.inside": 2.0,
    "meaning.head": 2.0,
    "meaning.near": 1.5,
    "meaning.verb": 1.5,
    "meaning.states": 2.0,
    "meaning.sentence": 2.0,
    "shape.edge": 0.6,
    "shape.inside": 1.0,
    "shape.span": 0.7,
    "shape.length": 0.7,
    "shape.bell": 0.7,
    "position.bell": 0.7,
    "syntax.verbs": 0.8,
    "meaning.edge": 2.0,
    "meaning.beside": 2.0,
    "type.edge": 0.6,
    "type.span": 1.0,
    "type.amount": 1.0,
    "neighbours.next": 0.8,
    "neighbours.near": 0.8,
    "neighbours.far": 0.4,
    "neighbours.sentence": 1.5,
    "layout.left": 1.0,
    "layout.right": 0.5,
    "layout.above": 0.6,
    "layout.below": 0.6,
    "layout.edge": 0.8,
    "position.place": 0.5,
    "position.order": 0.8,
    "repetition.count": 0.7,
    "repetition.others": 1.0,
    "syntax.edge": 0.5,
    "syntax.head": 0.8,
    "syntax.span": 0.7,
    "heading.match": 1.0,
    "prior.span": 0.5,
}
# What holds of most fields' values before any is seen: the means of the weights of `prior.span`.
PRIOR = {
    "is_entity": 1.0,
    "cuts_entity": -0.7,
    "cuts_name": -1.0,
    "cuts_long_name": -0.7,
    "is_name": 0.7,
    "cuts_line": -1.0,
    "is_value": 0.0,
    "heading_sentence": 1.0,
    "heading_like": 1.0,
    "cuts_value": -2.0,
    "cuts_word": -2.0,
    "is_lines": 1.0,
    "unbalanced": -2.0,
    "crosses_sentence": -1.5,
    "stop_word_edge": -1.5,
    "is_broken_phrase": -0.7,
    "log_length": -0.5,
    "heading_left": 2.0,
    "heading_above": 1.0,
    "heading_near": 1.0,
}
FAMILIES = tuple(dict.fromkeys(cue.partition(".")[0] for cue in SCALES))
_COMPANY_WORDS = list(map(symbol, COMPANY_WORDS))
_GROUP_SHIFT = 40
_ODD = np.uint64(0x9E3779B97F4A7C15)
_LENGTHS = (1, 2, 3, 4, 6, 8, 12, 18, 26, 40, 60)
_STEPS = (1, 2, 3, 4, 6, 9, 14, 22, 35, 60, 100, 200, 400, 1000)


@cache
def group_of(cue: str) -> int:
    """What the highest bits of a cue's keys hold."""
    return symbol(cue) % (1 << 23)


def groups(keys: Ints) -> Ints:
    return keys >> _GROUP_SHIFT


def by_cue(keys: Ints, values: ArrayLike) -> np.ndarray:
    """For each key, the value of its cue. The values are in the order of `SCALES`."""
    known = np.array(list(map(group_of, SCALES)))
    return np.asarray(values)[known.argsort()][np.sort(known).searchsorted(groups(keys))]


def keys_of(cue: str, name: str, *symbols: ArrayLike) -> Ints:
    keys = np.array([symbol(name)], np.uint64)
    for each in symbols:
        keys = (keys * _ODD + np.asarray(each, np.int64).view(np.uint64)) * _ODD
        keys ^= keys >> np.uint64(29)
    return (keys >> np.uint64(64 - _GROUP_SHIFT)).view(np.int64) | group_of(cue) << _GROUP_SHIFT


class Part:
    """The features of some units, such as tokens. `pool` makes a span's features from those of its units."""

    def __init__(self, pool: sparse.csr_array) -> None:
        self.pool = pool
        self._sparse: list[tuple[Ints, Ints, Floats]] = []
        self._dense: list[tuple[Ints, Floats]] = []

    @classmethod
    def at(cls, units: Ints) -> tuple["Part", Ints]:
        """Where each span has one unit. Also the distinct units, which the features are to be given for."""
        distinct, columns = np.unique(units, return_inverse=True)
        entries = np.ones(len(units), np.float32), columns, np.arange(len(units) + 1)
        return cls(sparse.csr_array(entries, (len(units), len(distinct)))), distinct

    def add(
        self, cue: str, name: str, *symbols: ArrayLike, value: ArrayLike = 1, rows: Ints | None = None
    ) -> None:
        """A feature for each combination of the symbols. They have an entry, or a row of entries, for each unit."""
        keys = keys_of(cue, name, *symbols)
        if rows is None:
            rows = np.arange(self.pool.shape[1]).reshape(-1, *[1] * (max(keys.ndim, np.ndim(value)) - 1))
        rows, keys, values = np.broadcast_arrays(rows, keys, np.asarray(value, np.float32))
        kept = values != 0
        self._sparse.append((rows[kept], keys[kept], values[kept]))

    def add_dense(self, cue: str, name: str, matrix: Floats) -> None:
        self._dense.append((keys_of(cue, name, np.arange(matrix.shape[1])), matrix))

    def entries(self) -> tuple[Ints, Ints, Floats]:
        """Units, keys and values."""
        if len(self._sparse) > 1:
            self._sparse = [tuple(map(np.concatenate, zip(*self._sparse, strict=True)))]
        return self._sparse[0]

    def dense(self) -> tuple[Ints, Floats]:
        """The columns' keys, and a row for each unit."""
        if len(self._dense) != 1:
            nothing = np.zeros(0, np.int64), np.zeros((self.pool.shape[1], 0), np.float32)
            self._dense = [tuple(map(np.hstack, zip(nothing, *self._dense, strict=True)))]
        return self._dense[0]


def prior_weights() -> tuple[Ints, Floats]:
    keys = np.concatenate([keys_of("prior.span", name) for name in PRIOR])
    return np.sort(keys), np.array(list(PRIOR.values()), np.float32)[keys.argsort()]


def passage_cues(text: FieldText, heading: Ints) -> list[Part]:
    """The features by which the passages of a long document are chosen."""
    part, numbers = Part.at(np.arange(len(text.passage_starts) - 1))
    stems, case = text.words["stem"], text.words["case"]
    rows, distinct = _distinct(text.passage[case != PUNCTUATION], stems[case != PUNCTUATION])
    rarity = np.log((len(numbers) + 1) / _counts(distinct)) / np.log(len(numbers) + 1)
    part.add("neighbours.next", "word", distinct, rows=rows, value=rarity)
    part.add("prior.span", "heading_near", rows=rows, value=rarity * np.isin(distinct, heading["stem"]))
    rows, kinds = _distinct(text.passage, text.kind_at[:-1])
    part.add("type.span", "holds", kinds, rows=rows)
    for name, distance in (("first", numbers), ("last", numbers[::-1])):
        part.add("position.order", name, np.arange(5), value=distance[:, None] < 2 ** np.arange(5))
    capitals = np.bincount(text.passage, (case == TITLE) | (case == UPPER)) / np.diff(text.passage_starts)
    part.add("words.known", "capitals", value=capitals)
    return [part]


def span_cues(text: FieldText, passages: Ints, spans: Ints, heading: Ints) -> list[Part]:
    """The passages must have been parsed. `heading` has the stems of the field's name."""
    return list(_SpanCues(text, passages, spans, heading).parts())


class _SpanCues:
    """Each array of tokens has one more entry, which stands for any place outside the text."""

    def __init__(self, text: FieldText, passages: Ints, spans: Ints, heading: Ints) -> None:
        self.text, self.heading, self.outside = text, heading, text.size
        self.first, self.stop = spans.T
        self.last, self.length = self.stop - 1, self.stop - self.first
        # What was parsed for another field must not count, or a field's scores would depend on the others.
        self.is_parsed = np.append(np.isin(text.passage, passages), False)
        words = {name: np.append(text.words[name], 0) for name in text.words.dtype.names or ()}
        syntax = {
            name: np.append(text.syntax[name], 0) * self.is_parsed for name in text.syntax.dtype.names or ()
        }
        self.word, self.stem, self.shape, self.case = (
            words[name] for name in ("word", "stem", "shape", "case")
        )
        self.ending, self.is_stop = words["ending"], words["is_stop"] > 0
        self.tag, self.label, self.entity = syntax["tag"], syntax["label"], syntax["entity"]
        self.depth, self.governor = syntax["depth"], np.arange(text.size + 1) + syntax["head"]
        self.in_entity = (self.entity != 0) & (syntax["opens_entity"] == 0)
        self.line, self.sentence = np.append(text.line, -1), np.append(text.sentence, -1)
        self.is_word = self.case != PUNCTUATION
        self.is_content = self.is_word & ~self.is_stop
        self.is_capital = (self.case == TITLE) | (self.case == UPPER)
        self.vector_rows = np.append(text.vector_rows, -1)
        self.offsets = np.append(0, self.length.cumsum())
        self.inside = np.arange(self.offsets[-1]) - np.repeat(self.offsets[:-1] - self.first, self.length)

    def parts(self) -> Iterator[Part]:
        yield self._edge(self.first, -1)
        yield self._edge(self.last, 1)
        yield self._inside()
        yield self._head()
        yield self._sentence()
        yield self._whole()

    def _at(self, places: Ints) -> Ints:
        return np.where((places >= 0) & (places < self.outside), places, self.outside)

    def _nearest(self, tokens: Ints, wanted: Bools, step: int, count: int) -> Ints:
        """For each token, the nearest so many wanted ones on one side."""
        places = np.flatnonzero(wanted)
        first = places.searchsorted(tokens) - 1 if step < 0 else places.searchsorted(tokens, "right")
        return np.append(places, self.outside)[
            (first[:, None] + step * np.arange(count)).clip(-1, len(places))
        ]

    def _vectors(self, tokens: Ints) -> Floats:
        vectors = word_vectors()[self.vector_rows[tokens]]
        return vectors if tokens.ndim == 1 else vectors.sum(axis=1) / np.float32(np.sqrt(tokens.shape[1]))

    def _count(self, flags: Bools) -> Ints:
        sums = np.append(0, flags.cumsum())
        return sums[self.stop] - sums[self.first]

    def _beside_on_line(self, tokens: Ints, step: int) -> tuple[Ints, Bools]:
        words = self._nearest(tokens, self.is_word & (self.case != FIGURES), step, 6)
        return words, self.line[words] == self.line[tokens, None]

    def _line_over_or_under(self, tokens: Ints, step: int) -> tuple[Ints, Bools, Ints]:
        """The opening words of that line, which of them are on it, and its last token."""
        line, starts = self.line[tokens], self.text.line_starts
        first, stop = (
            self.text.above[line].T if step < 0 else starts[np.minimum([line + 1, line + 2], len(starts) - 1)]
        )
        words = self._nearest(first - 1, self.is_word, 1, 5)
        return words, words < stop[:, None], self._at(stop - 1)

    def _edge(self, edges: Ints, step: int) -> Part:
        part, token = Part.at(edges)
        side, text = "before" if step < 0 else "after", self.text
        next_, second = self._at(token + step), self._at(token + 2 * step)
        gap = text.gaps[token + (step > 0)].clip(max=LINE)
        word, stem, shape, tag = self.word, self.stem, self.shape, self.tag

        def add(cue: str, name: str, *symbols: ArrayLike, value: ArrayLike = 1) -> None:
            part.add(cue, f"{side} {name}", *symbols, value=value)

        add("words.edge", "word", word[token])
        add("shape.edge", "own", shape[token])
        add("shape.edge", "case", self.case[token])
        add("shape.edge", "cases", self.case[token], self.case[next_], gap)
        add("shape.edge", "next", shape[next_], shape[second])
        add("type.edge", "next", text.kind_at[next_], self.entity[next_])
        add("syntax.edge", "own", tag[token])
        add("syntax.edge", "next", tag[next_])
        add("syntax.edge", "both", tag[token], tag[next_])
        near = self._nearest(token, self.is_word, step, 5)
        add("neighbours.next", "token", word[next_])
        add("neighbours.next", "tokens", word[next_], word[second])
        add("neighbours.next", "word", stem[near[:, 0]])
        add("neighbours.next", "words", stem[near[:, 0]], stem[near[:, 1]])
        add("neighbours.near", "bag", stem[near], value=0.85 ** np.arange(5))
        far = self._nearest(token, self.is_content, step, 12)
        add("neighbours.far", "bag", stem[far], value=0.92 ** np.arange(12))
        part.add_dense("meaning.near", f"{side} next", self._vectors(near[:, 0]))
        part.add_dense("meaning.near", f"{side} near", self._vectors(far[:, :4]))
        part.add_dense("meaning.edge", f"{side} own", self._states(token))
        part.add_dense("meaning.beside", f"{side} next", self._states(next_))

        label, on_line = self._beside_on_line(token, step)
        lines, in_line, end = self._line_over_or_under(token, step)
        beside, stacked = ("layout.left", "layout.above") if step < 0 else ("layout.right", "layout.below")
        is_short = text.is_form_line(token)
        at_edge = self.line[near[:, 0]] != self.line[token]
        weight = np.where(is_short, 1, 0.3)
        add("layout.edge", "line", at_edge)
        add("layout.edge", "gap", gap, at_edge, is_short)
        add(beside, "bag", stem[label], value=on_line * weight[:, None])
        add(beside, "label", (stem[label] * on_line) @ np.arange(1, 7), value=weight)
        add(stacked, "bag", stem[lines], value=in_line * weight[:, None])
        add(stacked, "opening", stem[lines[:, 0]], at_edge, value=weight)
        add(stacked, "closing", shape[end], at_edge, value=weight)
        if step < 0:
            self._place(part, token)
            self._other_mentions(part, token)
            likeness = self._vectors(far[:, :4].ravel()) @ word_vectors()[self.heading["vector"]].T
            part.add(
                "prior.span", "heading_like", value=likeness.reshape(len(token), -1).max(axis=1, initial=0)
            )
            for name, words, counts in (
                ("left", label, on_line),
                ("above", lines, in_line & ~on_line[:, :1] & is_short[:, None]),
                ("near", far, self.sentence[far] == self.sentence[token, None]),
            ):
                matches = (stem[words][:, :, None] == self.heading["stem"]) & counts[:, :, None]
                share = matches.any(axis=1).sum(axis=1) / max(len(self.heading), 1)
                part.add("prior.span", f"heading_{name}", value=share)
                add(
                    "heading.match",
                    name,
                    share == 1,
                    matches.any(axis=2).sum(axis=1) == counts.sum(axis=1),
                    value=share,
                )
        return part

    def _states(self, tokens: Ints) -> Floats:
        order = tokens.argsort()
        return self.text.states(tokens[order])[order.argsort()] * self.is_parsed[tokens, None]

    def _place(self, part: Part, token: Ints) -> None:
        """Features that hold up to a distance let near places share what is learnt."""
        line, sentence = self.line[token], self.sentence[token]
        for name, distance in (("line", line), ("lines left", self.line[-2] - line), ("sentence", sentence)):
            step = np.searchsorted(_STEPS, distance, "right")[:, None] + np.arange(3)
            part.add("position.place", name, step)
        middles = np.arange(10)
        for name, place in (("token", np.log(token + 3)), ("share", 9 * token / self.outside)):
            nearness = np.exp(-((place[:, None] - middles) ** 2) / 2)
            part.add("position.bell", name, middles, value=nearness * (nearness > 0.1))
        part.add("position.place", "share", (10 * token // self.outside)[:, None] + np.arange(3))

    def _other_mentions(self, part: Part, token: Ints) -> None:
        """How often a span's first word occurs, and among which words."""
        order = self.word[:-1].argsort(kind="stable")
        low, high = (self.word[order].searchsorted(self.word[token], side) for side in ("left", "right"))
        counts, is_content = high - low, self.is_content[token]
        others = order[np.minimum(low[:, None] + np.arange(6), high[:, None] - 1)]
        is_other = (np.arange(6) < counts[:, None]) & (others != token[:, None]) & is_content[:, None]
        share = is_other / np.sqrt(is_other.sum(axis=1, keepdims=True).clip(1))
        part.add(
            "repetition.count",
            "word",
            np.searchsorted(_STEPS, counts)[:, None] + np.arange(2),
            value=is_content[:, None],
        )
        part.add("repetition.count", "is first", others[:, 0] == token, self.case[token], value=is_content)
        part.add("repetition.count", "is last", order[high - 1] == token, self.case[token], value=is_content)
        before = self._nearest(others.ravel(), self.is_word & (self.case != FIGURES), -1, 1).reshape(
            others.shape
        )
        after = self._nearest(others.ravel(), self.case == LOWER, 1, 1).reshape(others.shape)
        part.add("repetition.others", "before", self.stem[before], value=share)
        part.add("repetition.others", "after", self.stem[after], value=share * 0.5)

    def _inside(self) -> Part:
        token, columns = np.unique(self.inside, return_inverse=True)
        shares = np.repeat(1 / self.length, self.length).astype(np.float32)
        part = Part(sparse.csr_array((shares, columns, self.offsets), (len(self.first), len(token))))
        part.add("words.inside", "stem", self.stem[token])
        opens_line = (self.text.gaps[token] >= LINE) & self.text.is_form_line(token)
        part.add("words.lines", "opening", self.stem[token], value=opens_line)
        part.add("shape.inside", "shape", self.shape[token])
        part.add("shape.inside", "case", self.case[token], self.is_stop[token])
        part.add("type.span", "entity", self.entity[token])
        part.add("syntax.span", "tag", self.tag[token])
        part.add_dense("meaning.inside", "words", self._vectors(token))
        part.add_dense("meaning.states", "inside", self._states(token))
        return part

    def _head(self) -> Part:
        rank = (self.depth + 99 * ~self.is_word)[self.inside] * (self.outside + 1) + self.inside
        part, head = Part.at(np.minimum.reduceat(rank, self.offsets[:-1]) % (self.outside + 1))
        stem, label, governor = self.stem, self.label, self.governor
        part.add("words.head", "stem", stem[head])
        part.add("words.head", "ending", self.ending[head])
        part.add("type.span", "head", self.entity[head], self.text.kind_at[head])
        part.add("syntax.head", "label", label[head])
        part.add_dense("meaning.head", "word", self._vectors(head))
        # The way up to the verb, on which a conjunct or an apposition stands for what it hangs on.
        is_verb, is_alike = (
            np.isin(self.tag, _symbols("VB VBD VBG VBN VBP VBZ")),
            np.isin(label, _symbols("conj appos")),
        )
        node, path, verb = head, np.zeros(len(head), np.int64), np.full(len(head), self.outside)
        role = np.zeros(len(head), np.int64)
        for _ in range(5):
            climbs = (verb == self.outside) & (governor[node] != node)
            counts, above = climbs & ~is_alike[node], governor[node]
            path = np.where(
                counts, path * 31 + label[node] + np.where(self.is_stop[node], stem[node], 0), path
            )
            part.add("syntax.head", "path", path, stem[above], value=counts)
            part.add("syntax.head", "above", stem[above], value=0.7 * counts)
            verb = np.where(counts & is_verb[above], above, verb)
            role, node = np.where(counts, label[node], role), np.where(climbs, above, node)
        part.add("syntax.head", "to verb", path)
        for name, labels in (("subject", "nsubj agent"), ("object", "dobj nsubjpass")):
            part.add_dense(
                "meaning.verb",
                name,
                self._vectors(np.where(np.isin(role, _symbols(labels)), verb, self.outside)),
            )
        part.add_dense("meaning.verb", "any", self._vectors(verb))
        # The verbs and objects that follow from the head's own verb: "said it agreed to buy".
        later = self._nearest(head, is_verb & self.is_content, 1, 3)
        part.add(
            "syntax.verbs",
            "later verbs",
            role[:, None],
            stem[later],
            value=self.sentence[later] == self.sentence[head, None],
        )
        earlier = self._nearest(head, is_verb & self.is_content, -1, 1)
        part.add(
            "syntax.verbs",
            "earlier verb",
            path[:, None],
            stem[earlier],
            value=self.sentence[earlier] == self.sentence[head, None],
        )
        return part

    def _sentence(self) -> Part:
        part, numbers = Part.at(self.sentence[self.first])
        tokens = np.flatnonzero(np.isin(self.sentence, numbers) & self.is_content)
        rows, stems = _distinct(numbers.searchsorted(self.sentence[tokens]), self.stem[tokens])
        part.add("neighbours.sentence", "bag", stems, rows=rows, value=1 / np.sqrt(_counts(rows) + 4))
        share = np.isin(stems, self.heading["stem"]) / max(len(self.heading), 1)
        part.add("prior.span", "heading_sentence", rows=rows, value=share)
        rows = numbers.searchsorted(self.sentence[tokens])
        pool = sparse.csr_array(
            (1 / np.sqrt(_counts(rows) * 8), (rows, np.arange(len(rows)))), (len(numbers), len(rows))
        )
        part.add_dense("meaning.sentence", "words", (pool @ self._vectors(tokens)).astype(np.float32))
        return part

    def _whole(self) -> Part:
        part, _ = Part.at(np.arange(len(self.first)))
        text, first, last, stop = self.text, self.first, self.last, self.stop
        before = self._at(first - 1)
        lines, is_prose = (
            self.line[last] - self.line[first],
            self._count_around(self.is_stop & (self.case == LOWER)) > 2,
        )
        length = np.searchsorted(_LENGTHS, self._count(self.is_word))
        part.add("words.known", "key", text.keys(first, stop))
        part.add("shape.length", "length", length[:, None] + np.arange(2))
        cases = sum((self._count(self.case == case) > 0) << case for case in (LOWER, TITLE, UPPER, FIGURES))
        part.add("shape.span", "cases", cases)
        for name, marks in (("commas", ","), ("brackets", "("), ("colons", ":"), ("and", "and &")):
            part.add(
                "shape.span",
                name,
                value=np.sqrt(self._count(np.isin(self.word, list(map(symbol, marks.split()))))),
            )
        opens_line, closes_line = (
            self.line[self._nearest(edge, self.is_word, step, 1)[:, 0]] != self.line[edge]
            for edge, step in ((first, -1), (last, 1))
        )
        part.add("layout.edge", "lines", opens_line & closes_line)
        part.add("shape.length", "lines", lines.clip(max=8) * ~is_prose)
        for name, size in (("words", np.log(self.length)), ("lines", np.log1p(lines) * 2 * ~is_prose)):
            for middle in np.arange(0, 4.1, 0.5):
                part.add(
                    "shape.bell",
                    f"{name} {middle}",
                    value=np.exp(-2 * (size - middle) ** 2) * (np.abs(size - middle) < 1),
                )
        in_value = (text.kind_at > 0) & (text.opens_typed == 0)
        is_value = ~in_value[first] & ~in_value[stop] & (self._count(in_value) == self.length - 1)
        part.add("type.span", "kind", text.kind_at[first] * is_value)
        in_entity = self.in_entity & self.is_word
        opens_entity = ~self.in_entity[first] | self.is_stop[before]
        is_entity = (self.entity[first] != 0) & opens_entity & ~in_entity[stop]
        is_entity &= self._count(self.in_entity) - self.in_entity[first] == self.length - 1
        part.add("type.span", "whole entity", self.entity[first] * is_entity)
        governors = self.governor[self.inside]
        is_root = (governors < np.repeat(first, self.length)) | (governors >= np.repeat(stop, self.length))
        is_root = (is_root | (governors == self.inside)) & (self.is_word & self.is_parsed)[self.inside]
        roots = np.add.reduceat(is_root, self.offsets[:-1])
        part.add("syntax.span", "roots", roots.clip(max=4))
        for name, tags in (("verbs", "VB VBD VBP VBZ MD"), ("prepositions", "IN TO"), ("owners", "POS")):
            part.add("syntax.span", name, value=np.sqrt(self._count(np.isin(self.tag, _symbols(tags)))))
        in_name, in_long_name = self._in_names()
        is_name, is_long_name = (
            self.is_capital[first] & ~each[first] & ~each[stop] & (self._count(each) == self.length - 1)
            for each in (in_name, in_long_name)
        )
        is_company = np.isin(self.word[last], _COMPANY_WORDS) & (self.length > 1)
        part.add("type.span", "name", is_name, is_long_name, is_company)
        part.add("type.span", "company", value=is_company)
        sums = np.append(0, np.log(_counts(self.word)).cumsum())
        part.add("repetition.count", "usual", value=(sums[stop] - sums[first]) / self.length / 2)
        in_word = (text.gaps == 0) & self.is_word & np.roll(self.is_word, 1)
        is_hyphen = (self.word == symbol("-")) & (text.gaps == 0) & np.roll(text.gaps == 0, -1)
        opened = self._count(self.word == symbol("(")) - self._count(self.word == symbol(")"))
        facts = {
            "is_entity": is_entity & is_prose,
            "cuts_entity": (1 * ~opens_entity + in_entity[stop]) * is_prose,
            "cuts_name": 1 * in_name[first] + in_name[stop],
            "cuts_long_name": 1 * in_long_name[first] + in_long_name[stop],
            "is_name": (is_name | is_long_name) & is_prose & (self.length > 1),
            "cuts_line": (1 * ~opens_line + ~closes_line) * (lines > 0) * ~is_prose,
            "is_value": is_value & (text.kind_at[first] > 0),
            "cuts_value": 1 * in_value[first] + in_value[stop],
            "cuts_word": 1 * (in_word[first] | is_hyphen[before]) + (in_word[stop] | is_hyphen[stop]),
            "is_lines": opens_line & closes_line & ~is_prose,
            "unbalanced": opened + (self.word[before] == symbol("(")) * (opened < 0)
            != (self.word[stop] == symbol(")")) * (opened > 0),
            "crosses_sentence": (self.sentence[first] != self.sentence[last]) & is_prose,
            "stop_word_edge": 1 * (self.is_stop & ~self.is_capital)[first]
            + (self.is_stop & ~self.is_capital)[last],
            "is_broken_phrase": (roots > 1) & is_prose,
            "log_length": np.log(self.length),
        }
        for name, value in facts.items():
            part.add("prior.span", name, value=value)
        self._amounts(part)
        return part

    def _in_names(self) -> tuple[Bools, Bools]:
        """Whether each token goes on with a name: surely, as in `J. P. Lee, Inc`; or perhaps, as in `Lee and Roe`."""
        text, word = self.text, self.word
        is_wrapped = np.append(np.diff(text.line_starts) > 8, False)[np.roll(self.line, 1)] & (
            text.gaps == LINE
        )
        joins = ((text.gaps < LINE) | is_wrapped) & (self.sentence == np.roll(self.sentence, 1))
        is_company, is_glued = np.isin(word, _COMPANY_WORDS), text.gaps == 0
        is_letter = np.append(text.words["size"] == 1, False)
        is_part = (self.is_capital & (self.is_content | is_letter)) | is_company
        is_part |= is_letter & is_glued & (np.roll(word, 1) == symbol("'"))
        follows, leads = np.roll(is_part, 1) & joins, np.roll(is_part & joins, -1)
        is_closed = np.roll(is_company, 1) & ~np.roll(is_company, -1)
        is_link = (word == symbol("&")) | (np.isin(word, list(map(symbol, "-'/"))) & np.roll(is_glued, -1))
        is_link |= (word == symbol(".")) & np.roll(is_letter, 1)
        is_link |= np.isin(word, list(map(symbol, ",."))) & np.roll(is_company, -1)
        may_link = np.isin(word, list(map(symbol, ("and", "of", "de", "for")))) & ~is_closed

        def going_on(links: Bools) -> Bools:
            links = links & follows & leads
            return links | np.roll(links, 1) | (is_part & follows & (is_company | ~np.roll(is_company, 1)))

        return going_on(is_link), going_on(is_link | may_link)

    def _count_around(self, flags: Bools) -> Ints:
        sums = np.append(0, flags.cumsum())
        return sums[np.minimum(self.stop + 8, self.outside)] - sums[np.maximum(self.first - 8, 0)]

    def _amounts(self, part: Part) -> None:
        """How a typed value stands among the document's others of its kind."""
        text = self.text
        known = {(first, stop): number for number, (first, stop) in enumerate(text.typed_spans.tolist())}
        rows = np.flatnonzero(
            np.isin(self.first * (self.outside + 1) + self.stop, text.typed_spans @ [self.outside + 1, 1])
        )
        facts = _typed_facts(text)[
            [known[span] for span in zip(self.first[rows].tolist(), self.stop[rows].tolist(), strict=True)]
        ]
        for name in _FACTS:
            cue = "position.order" if name.endswith("order") else "type.amount"
            part.add(cue, name, facts["kind"], facts[name], rows=rows)


_FACTS = ("kind", "rank", "from_least", "mentions", "sums", "unit", "order", "back_order", "own_order")
_TYPED = np.dtype([(name, np.int64) for name in _FACTS])


def _typed_facts(text: FieldText) -> np.ndarray:
    """Numbers with decimals or a unit are a kind of their own, apart from counts and identifiers."""
    facts = np.zeros(len(text.typed), _TYPED)
    values = [next(iter(each.readings.values())) for each in text.typed]
    is_amount = [each.kind == NUMBER and ("" not in each.readings or bool(each.unit)) for each in text.typed]
    facts["kind"] = text.typed_kinds + len(KINDS) * np.array(is_amount, bool)
    facts["unit"] = [symbol(each.unit) for each in text.typed]
    for kind in np.unique(facts["kind"]):
        own = np.flatnonzero(facts["kind"] == kind)
        distinct = {value: rank for rank, value in enumerate(sorted({values[n] for n in own}))}
        ranks = np.array([distinct[values[n]] for n in own])
        facts["rank"][own], facts["from_least"][own] = (
            (len(distinct) - 1 - ranks).clip(max=4),
            ranks.clip(max=2),
        )
        facts["mentions"][own] = _counts(ranks).clip(max=4)
        facts["order"][own], facts["back_order"][own] = (
            np.arange(len(own)).clip(max=3),
            np.arange(len(own))[::-1].clip(max=2),
        )
        facts["own_order"][own] = [ranks[n] not in ranks[:n] for n in range(len(own))]
        if kind > len(KINDS) and len(distinct) <= 100:
            amounts = [each for each in distinct if each]
            sums = {one + other for one in amounts for other in amounts if one < other}
            terms = {other - one for one in amounts for other in amounts if one < other != 2 * one}
            facts["sums"][own] = [
                (values[n] in sums) + 2 * (values[n] in terms) + 4 * (not values[n]) for n in own
            ]
    return facts


@cache
def _symbols(names: str) -> Ints:
    from spacy.strings import get_string_id

    return np.array(list(map(get_string_id, names.split())), np.uint64).view(np.int64)


def _counts(values: Ints) -> Ints:
    """How often each entry's value occurs."""
    _, inverse, counts = np.unique(values, return_inverse=True, return_counts=True)
    return counts[inverse]


def _distinct(rows: Ints, symbols: Ints) -> tuple[Ints, Ints]:
    pairs = np.unique(rows << 33 | symbols)
    return pairs >> 33, pairs & (1 << 33) - 1
