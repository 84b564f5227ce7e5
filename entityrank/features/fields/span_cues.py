"""The cues of a document's passages and spans."""

from functools import cache, lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from entityrank.candidates.field_text import (
    COMPANY_WORDS,
    FIGURES,
    GLUED,
    LINE,
    LOWER,
    PUNCTUATION,
    TITLE,
    UPPER,
    FieldText,
    heading_words,
    symbol,
    word_vectors,
)
from entityrank.features.fields.cues import Cues, DenseCues, Units, named_keys
from entityrank.text.arrays import Bools, Floats, Ints
from entityrank.text.typed_values import KINDS, NUMBER

_LENGTHS = (1, 2, 3, 4, 6, 8, 12, 18, 26, 40, 60)
_STEPS = (1, 2, 3, 4, 6, 9, 14, 22, 35, 60, 100, 200, 400, 1000)
_FACTS = ("kind", "rank", "from_least", "mentions", "sums", "unit", "order", "back_order", "own_order")
_MOST_SUMMED = 100  # amounts
_DOCUMENTS_KEPT = 32


def passage_cues(text: FieldText, heading: str) -> Cues:
    """Those by which the passages of a long document are chosen."""
    units, numbers = Units.at(np.arange(len(text.passage_starts) - 1))
    stems, case = text.words["stem"], text.words["case"]
    rows, distinct = _distinct(text.passage[case != PUNCTUATION], stems[case != PUNCTUATION])
    rarity = np.log((len(numbers) + 1) / _counts(distinct)) / np.log(len(numbers) + 1)
    units.add("neighbours.passage", "word", distinct, rows=rows, value=rarity)
    named = np.bincount(rows, rarity * np.isin(distinct, heading_words(heading)["stem"]), len(numbers))
    capitals = np.bincount(text.passage, (case == TITLE) | (case == UPPER)) / np.diff(text.passage_starts)
    units.add_numbers("prior.span", {"heading_passage": named})
    units.add_numbers("shape.span", {"capitals": capitals})
    rows, kinds = _distinct(text.passage, text.kind_at[:-1])
    units.add("type.span", "holds", kinds, rows=rows)
    for name, distance in (("first", numbers), ("last", numbers[::-1])):
        units.add_vectors("position.place", name, distance[:, None] < 2 ** np.arange(5))
    return Cues.of([units])


def span_cues(text: FieldText, passages: Ints, spans: Ints, heading: str) -> Cues:
    """Where the whole document is read, its cues are found once, for every field."""
    if len(passages) < len(text.passage_starts) - 1:
        return _SpanCues(text, passages, spans).for_field(heading)
    place, shared = np.array([text.size + 1, 1]), _shared_cues(text)
    if not (shared and np.isin(spans @ place, shared[0].spans @ place).all()):
        codes = np.unique(np.vstack([spans, text.typed_spans, *(each.spans for each in shared)]) @ place)
        shared[:] = [_SpanCues(text, passages, np.column_stack(np.divmod(codes, place[0])))]
    return shared[0].for_field(heading).select((shared[0].spans @ place).searchsorted(spans @ place))


@lru_cache(_DOCUMENTS_KEPT)
def _shared_cues(text: FieldText) -> list["_SpanCues"]:
    return []


class _Tokens:
    """A document's tokens. Each array has one more entry, which stands for any place `outside` the text."""

    def __init__(self, text: FieldText, passages: Ints) -> None:
        text.parse(passages.tolist())
        self.text, self.outside = text, text.size
        # What was parsed for another field must not count, or a field's scores would depend on the others.
        self.is_read = np.append(np.isin(text.passage, passages), False)
        words = np.append(text.words, np.zeros(1, text.words.dtype))
        syntax = np.append(text.syntax, np.zeros(1, text.syntax.dtype))
        syntax[~self.is_read] = 0
        self.word, self.stem, self.shape, self.case = (
            words[name] for name in ("word", "stem", "shape", "case")
        )
        self.ending, self.is_stop, self.is_letter = words["ending"], words["is_stop"] > 0, words["size"] == 1
        self.tag, self.label, self.entity, self.depth = (
            syntax[name] for name in ("tag", "label", "entity", "depth")
        )
        self.governor = np.arange(text.size + 1) + syntax["head"]
        self.in_entity = (self.entity != 0) & (syntax["opens_entity"] == 0)
        self.line, self.sentence = np.append(text.line, -1), np.append(text.sentence, -1)
        self.is_word = self.case != PUNCTUATION
        self.is_content = self.is_word & ~self.is_stop
        self.is_capital = (self.case == TITLE) | (self.case == UPPER)
        self.is_company = self.is_one_of(*COMPANY_WORDS)
        self._vector_rows = np.append(text.vector_rows, -1)

    def is_one_of(self, *words: str) -> Bools:
        return np.asarray((self.word[:, None] == list(map(symbol, words))).any(axis=1))

    def at(self, places: Ints) -> Ints:
        return np.where((places >= 0) & (places < self.outside), places, self.outside)

    def nearest(self, tokens: Ints, wanted: Bools, step: int, count: int) -> Ints:
        """For each token, the nearest so many wanted ones on one side."""
        places = np.flatnonzero(wanted)
        first = places.searchsorted(tokens) - 1 if step < 0 else places.searchsorted(tokens, "right")
        return np.append(places, self.outside)[
            (first[:, None] + step * np.arange(count)).clip(-1, len(places))
        ]

    def vectors(self, tokens: Ints) -> Floats:
        vectors = word_vectors()[self._vector_rows[tokens]]
        return vectors if tokens.ndim == 1 else vectors.sum(axis=1) / np.float32(np.sqrt(tokens.shape[1]))

    def states(self, tokens: Ints) -> Floats:
        order = tokens.argsort()
        return self.text.states(tokens[order])[order.argsort()] * self.is_read[tokens, None]

    def beside_on_line(self, tokens: Ints, step: int) -> tuple[Ints, Bools]:
        """The nearest words that are no numbers, and which of them are on the same line."""
        words = self.nearest(tokens, self.is_word & (self.case != FIGURES), step, 6)
        return words, self.line[words] == self.line[tokens, None]

    def line_over_or_under(self, tokens: Ints, step: int) -> tuple[Ints, Bools, Ints]:
        """The opening words of that line, which of them are on it, and its last token."""
        line, starts = self.line[tokens], self.text.line_starts
        first, stop = (
            self.text.above[line].T if step < 0 else starts[np.minimum([line + 1, line + 2], len(starts) - 1)]
        )
        words = self.nearest(first - 1, self.is_word, 1, 5)
        return words, words < stop[:, None], self.at(stop - 1)

    def in_names(self) -> tuple[Bools, Bools]:
        """Whether each token goes on with a name: surely, as in `J. P. Lee, Inc`; or perhaps, as in `Lee and Roe`."""

        def before(flags: np.ndarray) -> np.ndarray:
            return np.concatenate([flags[-1:], flags[:-1]])

        def after(flags: Bools) -> Bools:
            return np.concatenate([flags[1:], flags[:1]])

        gaps, is_company = self.text.gaps, self.is_company
        is_wrapped = np.append(np.diff(self.text.line_starts) > 8, False)[before(self.line)] & (gaps == LINE)
        joins = ((gaps < LINE) | is_wrapped) & (self.sentence == before(self.sentence))
        is_part = (self.is_capital & (self.is_content | self.is_letter)) | is_company
        is_part |= self.is_letter & (gaps == GLUED) & before(self.is_one_of("'"))
        follows, leads = before(is_part) & joins, after(is_part & joins)
        is_link = self.is_one_of("&") | (self.is_one_of(*"-'/") & after(gaps == GLUED))
        is_link |= (self.is_one_of(".") & before(self.is_letter)) | (
            self.is_one_of(*",.") & after(is_company)
        )
        may_link = self.is_one_of("and", "of", "de", "for") & ~(before(is_company) & ~after(is_company))

        def going_on(links: Bools) -> Bools:
            links = links & follows & leads
            return np.asarray(
                links | before(links) | (is_part & follows & (is_company | ~before(is_company)))
            )

        return going_on(is_link), going_on(is_link | may_link)


class _SpanCues(_Tokens):
    def __init__(self, text: FieldText, passages: Ints, spans: Ints) -> None:
        super().__init__(text, passages)
        self.spans, (self.first, self.stop) = spans, spans.T
        self.last, self.length = self.stop - 1, self.stop - self.first
        self.offsets = np.append(0, self.length.cumsum())
        self.inside = np.arange(self.offsets[-1]) - np.repeat(self.offsets[:-1] - self.first, self.length)
        edges = [self._edge(self.first, -1), self._edge(self.last, 1)]
        self._cues = Cues.of(
            [*edges, self._inside(), self._head(), self._sentence(), self._document(), self._whole()]
        )

    def for_field(self, heading: str) -> Cues:
        """With how well the words before each first token, which are the first units, match the field's heading."""
        token, named = np.unique(self.first), heading_words(heading)
        label, on_line = self.beside_on_line(token, -1)
        lines, in_line, _ = self.line_over_or_under(token, -1)
        far = self.nearest(token, self.is_content, -1, 12)
        is_named = self.stem[:, None] == named["stem"]

        def share(words: Ints, counted: Bools) -> Floats:
            return (is_named[words] & counted[:, :, None]).any(axis=1).sum(axis=1) / max(len(named), 1)

        in_sentences = np.logical_or.reduceat(is_named[:-1], self.text.sentence_starts[:-1]).sum(axis=1)
        likeness = self.vectors(far[:, :4].ravel()) @ word_vectors()[named["vector"]].T
        is_under = in_line & ~on_line[:, :1] & self.text.is_form_line(token)[:, None]
        columns = {
            "heading_left": (left := share(label, on_line)),
            "heading_label": (left == 1)
            & (is_named[label].any(axis=2) | ~on_line | self.is_stop[label]).all(axis=1),
            "heading_above": share(lines, is_under),
            "heading_near": share(far, self.sentence[far] == self.sentence[token, None]),
            "heading_sentence": in_sentences[self.sentence[token]] / max(len(named), 1),
            "heading_like": likeness.reshape(len(token), -1).max(axis=1, initial=0),
        }
        matrix = np.array(list(columns.values()), np.float32).T
        matches = DenseCues(np.arange(len(token)), named_keys("heading.match", *columns), matrix)
        return self._cues._replace(dense=[*self._cues.dense, matches])

    def _count(self, flags: ArrayLike) -> np.ndarray:
        sums = np.append(0, np.cumsum(flags))
        return np.asarray(sums[self.stop] - sums[self.first])

    def _edge(self, edges: Ints, step: int) -> Units:
        units, token = Units.at(edges)
        side, text = "before" if step < 0 else "after", self.text
        next_, second = self.at(token + step), self.at(token + 2 * step)
        gap = text.gaps[token + (step > 0)].clip(max=LINE)
        word, stem, shape, tag = self.word, self.stem, self.shape, self.tag

        def add(cue: str, name: str, *symbols: ArrayLike, value: ArrayLike = 1) -> None:
            units.add(cue, f"{side} {name}", *symbols, value=value)

        add("words.edge", "word", word[token])
        add("shape.edge", "own", shape[token])
        add("shape.edge", "case", self.case[token])
        add("shape.edge", "cases", self.case[token], self.case[next_], gap)
        add("shape.edge", "next", shape[next_], shape[second])
        add("type.edge", "next", text.kind_at[next_], self.entity[next_])
        add("syntax.edge", "own", tag[token], value=tag[token] != 0)
        add("syntax.edge", "next", tag[next_], value=tag[token] != 0)
        add("syntax.edge", "both", tag[token], tag[next_], value=tag[token] != 0)
        near, far = self.nearest(token, self.is_word, step, 5), self.nearest(token, self.is_content, step, 12)
        add("neighbours.next", "token", word[next_])
        add("neighbours.next", "tokens", word[next_], word[second])
        add("neighbours.next", "word", stem[near[:, 0]])
        add("neighbours.next", "words", stem[near[:, 0]], stem[near[:, 1]])
        add("neighbours.near", "bag", stem[near], value=0.85 ** np.arange(5))
        add("neighbours.far", "bag", stem[far], value=0.92 ** np.arange(12))
        units.add_vectors("meaning.near", f"{side} next", self.vectors(near[:, 0]))
        units.add_vectors("meaning.near", f"{side} near", self.vectors(far[:, :4]))
        units.add_vectors("meaning.edge", f"{side} own", self.states(token))

        label, on_line = self.beside_on_line(token, step)
        lines, in_line, end = self.line_over_or_under(token, step)
        beside, stacked = ("layout.left", "layout.above") if step < 0 else ("layout.right", "layout.below")
        is_form, at_edge = text.is_form_line(token), self.line[near[:, 0]] != self.line[token]
        weight = np.where(is_form, 1, 0.3)
        add("layout.edge", "line", at_edge)
        add("layout.edge", "gap", gap, at_edge, is_form)
        add(beside, "bag", stem[label], value=on_line * weight[:, None])
        add(beside, "label", (stem[label] * on_line) @ np.arange(1, 7), value=weight)
        add(stacked, "bag", stem[lines], value=in_line * weight[:, None])
        add(stacked, "opening", stem[lines[:, 0]], at_edge, value=weight)
        add(stacked, "closing", shape[end], at_edge, value=weight)
        if step < 0:
            self._place(units, token)
            self._other_mentions(units, token)
        return units

    def _place(self, units: Units, token: Ints) -> None:
        """Ranges that overlap let near places share what is learnt."""
        line, sentence = self.line[token], self.sentence[token]
        for name, distance in (("line", line), ("lines left", self.line[-2] - line), ("sentence", sentence)):
            units.add(
                "position.place", name, np.searchsorted(_STEPS, distance, "right")[:, None] + np.arange(3)
            )
        for name, place in (("token", np.log(token + 3)), ("share", 9 * token / self.outside)):
            units.add_vectors("position.bell", name, np.exp(-((place[:, None] - np.arange(10)) ** 2) / 2))
        units.add("position.place", "share", (10 * token // self.outside)[:, None] + np.arange(3))

    def _other_mentions(self, units: Units, token: Ints) -> None:
        """How often a span's first word occurs, and among which words."""
        order = self.word[:-1].argsort(kind="stable")
        low, high = (self.word[order].searchsorted(self.word[token], side) for side in ("left", "right"))
        counts, is_content, case = high - low, self.is_content[token], self.case[token]
        others = order[np.minimum(low[:, None] + np.arange(6), high[:, None] - 1)]
        is_other = (np.arange(6) < counts[:, None]) & (others != token[:, None]) & is_content[:, None]
        share = is_other / np.sqrt(is_other.sum(axis=1, keepdims=True).clip(1))
        steps = np.searchsorted(_STEPS, counts)[:, None] + np.arange(2)
        units.add("repetition.count", "word", steps, value=is_content[:, None])
        units.add("repetition.count", "is first", others[:, 0] == token, case, value=is_content)
        units.add("repetition.count", "is last", order[high - 1] == token, case, value=is_content)
        before = self.nearest(others.ravel(), self.is_word & (self.case != FIGURES), -1, 1)
        after = self.nearest(others.ravel(), self.case == LOWER, 1, 1)
        units.add("repetition.others", "before", self.stem[before.reshape(others.shape)], value=share)
        units.add("repetition.others", "after", self.stem[after.reshape(others.shape)], value=share / 2)

    def _inside(self) -> Units:
        is_inside = np.bincount(self.inside, minlength=self.outside) > 0
        token, columns = np.flatnonzero(is_inside), (is_inside.cumsum() - 1)[self.inside]
        shares = np.repeat(1 / self.length, self.length).astype(np.float32)
        units = Units(sparse.csr_array((shares, columns, self.offsets), (len(self.first), len(token))))
        opens_line = (self.text.gaps[token] >= LINE) & self.text.is_form_line(token)
        units.add("words.inside", "stem", self.stem[token])
        units.add("words.lines", "opening", self.stem[token], value=opens_line)
        units.add("shape.inside", "shape", self.shape[token])
        units.add("shape.inside", "case", self.case[token], self.is_stop[token])
        units.add("type.span", "entity", self.entity[token])
        units.add("syntax.span", "tag", self.tag[token])
        units.add_vectors("meaning.inside", "words", self.vectors(token))
        units.add_vectors("meaning.states", "inside", self.states(token))
        return units

    def _head(self) -> Units:
        rank = (self.depth + 99 * ~self.is_word) * (self.outside + 1) + np.arange(self.outside + 1)
        units, head = Units.at(np.minimum.reduceat(rank[self.inside], self.offsets[:-1]) % (self.outside + 1))
        stem, label, governor, sentence = self.stem, self.label, self.governor, self.sentence
        units.add("words.head", "stem", stem[head])
        units.add("words.head", "ending", self.ending[head])
        units.add("type.span", "head", self.entity[head], self.text.kind_at[head])
        units.add("syntax.head", "label", label[head])
        units.add_vectors("meaning.head", "word", self.vectors(head))
        # The way up to the verb, on which a conjunct or an apposition stands for what it hangs on.
        is_verb, is_alike = _is_named(self.tag, "VB VBD VBG VBN VBP VBZ"), _is_named(label, "conj appos")
        node, (path, role), verb = head, np.zeros((2, len(head)), np.int64), np.full(len(head), self.outside)
        for _ in range(5 * is_verb.any()):
            climbs = (verb == self.outside) & (governor[node] != node)
            counts, above = climbs & ~is_alike[node], governor[node]
            path = np.where(counts, path * 31 + label[node] + stem[node] * self.is_stop[node], path)
            units.add("syntax.head", "path", path, stem[above], value=counts)
            units.add("syntax.head", "above", stem[above], value=0.7 * counts)
            verb = np.where(counts & is_verb[above], above, verb)
            role, node = np.where(counts, label[node], role), np.where(climbs, above, node)
        units.add("syntax.head", "to verb", path)
        vectors = self.vectors(verb)
        units.add_vectors("meaning.verb", "any", vectors)
        for name, labels in (("subject", "nsubj agent"), ("object", "dobj nsubjpass")):
            units.add_vectors("meaning.verb", name, vectors * _is_named(role, labels)[:, None])
        # What "it" does in "X said it agreed to buy" is X's doing.
        later, earlier = (self.nearest(head, is_verb & self.is_content, *each) for each in ((1, 3), (-1, 1)))
        acts = np.where(
            (sentence[later] == sentence[head, None]) & _is_named(role, "nsubj")[:, None], later, self.outside
        )
        units.add_vectors("meaning.verb", "later", self.vectors(acts))
        opened = np.flatnonzero((self.entity != 0) & ~self.in_entity)
        is_earlier = (opened <= head[:, None]) & (self.entity[opened] == self.entity[head, None])
        units.add("position.order", "entity", is_earlier.sum(axis=1).clip(max=4))
        for name, verbs, way in (("later", later, role), ("earlier", earlier, path)):
            units.add(
                "syntax.verbs", name, way[:, None], stem[verbs], value=sentence[verbs] == sentence[head, None]
            )
        return units

    def _sentence(self) -> Units:
        units, numbers = Units.at(self.sentence[self.first])
        tokens = np.flatnonzero(np.isin(self.sentence, numbers) & self.is_content)
        rows = numbers.searchsorted(self.sentence[tokens])
        pool = sparse.csr_array(
            (1 / np.sqrt(_counts(rows) * 8), (rows, np.arange(len(rows)))), (units.size, len(rows))
        )
        units.add_vectors("meaning.sentence", "words", pool @ self.vectors(tokens))
        holders, stems = _distinct(rows, self.stem[tokens])
        units.add("neighbours.sentence", "bag", stems, rows=holders, value=1 / np.sqrt(_counts(holders) + 4))
        return units

    def _document(self) -> Units:
        """What is the same for every span, and so speaks only of whether there is a value at all."""
        units, _ = Units.at(np.zeros(len(self.first), np.int64))
        tokens = np.flatnonzero(self.is_read & self.is_content)
        stems = np.unique(self.stem[tokens])
        units.add("neighbours.document", "bag", stems[None], value=1 / np.sqrt(len(stems) + 4))
        units.add_vectors(
            "meaning.document", "words", self.vectors(tokens).sum(axis=0)[None] / (len(tokens) + 4)
        )
        return units

    def _whole(self) -> Units:
        units = Units(sparse.eye_array(len(self.first), dtype=np.float32, format="csr"))
        text, first, last, stop, count = self.text, self.first, self.last, self.stop, self._count
        small_words = np.append(0, (self.is_stop & (self.case == LOWER)).cumsum())
        is_prose = small_words[np.minimum(stop + 8, self.outside)] - small_words[np.maximum(first - 8, 0)] > 2
        lines = (self.line[last] - self.line[first]) * ~is_prose
        units.add("words.known", "key", text.keys(first, stop))
        units.add(
            "shape.length", "length", np.searchsorted(_LENGTHS, count(self.is_word))[:, None] + np.arange(2)
        )
        units.add("shape.length", "lines", lines.clip(max=8))
        for name, size in (("words", np.log(self.length)), ("lines", 2 * np.log1p(lines))):
            units.add_vectors("shape.bell", name, np.exp(-2 * (size[:, None] - np.arange(0, 4.1, 0.5)) ** 2))
        units.add(
            "shape.span",
            "cases",
            sum((count(self.case == n) > 0) << n for n in (LOWER, TITLE, UPPER, FIGURES)),
        )
        marks = {"commas": ",", "brackets": "(", "colons": ":", "and": ("and", "&")}
        units.add_numbers(
            "shape.span", {name: np.sqrt(count(self.is_one_of(*each))) for name, each in marks.items()}
        )
        units.add_numbers("repetition.count", {"usual": count(np.log(_counts(self.word))) / self.length / 2})
        everywhere = np.arange(self.outside + 1)
        opens_line, closes_line = (
            (self.line[self.nearest(everywhere, self.is_word, step, 1)[:, 0]] != self.line)[edge]
            for edge, step in ((first, -1), (last, 1))
        )
        units.add_numbers("layout.edge", {"whole lines": opens_line & closes_line})
        in_word = (text.gaps == GLUED) & self.is_word & np.roll(self.is_word, 1)
        is_hyphen = self.is_one_of("-") & (text.gaps == GLUED) & np.roll(text.gaps == GLUED, -1)
        opens, closes, is_small = self.is_one_of("("), self.is_one_of(")"), self.is_stop & ~self.is_capital
        opened, before = count(opens) - count(closes), self.at(first - 1)
        facts = {
            "is_lines": opens_line & closes_line & ~is_prose,
            "cuts_line": (1 * ~opens_line + ~closes_line) * (lines > 0),
            "cuts_word": 1 * (in_word[first] | is_hyphen[before]) + (in_word[stop] | is_hyphen[stop]),
            "unbalanced": opened + (opens[before] & (opened < 0)) != (closes[stop] & (opened > 0)),
            "crosses_sentence": (self.sentence[first] != self.sentence[last]) & is_prose,
            "stop_word_edge": 1 * is_small[first] + is_small[last],
            "log_length": np.log(self.length),
        }
        units.add_numbers("prior.span", facts | self._types(units, is_prose) | self._phrase(units, is_prose))
        self._among_typed(units)
        return units

    def _types(self, units: Units, is_prose: Bools) -> dict[str, ArrayLike]:
        """Whether a span is a whole value, entity or name, or cuts one."""
        text, first, stop = self.text, self.first, self.stop

        def is_whole(goes_on: Bools) -> Bools:
            return np.asarray(~goes_on[first] & ~goes_on[stop] & (self._count(goes_on) == self.length - 1))

        def cuts(goes_on: Bools) -> Ints:
            return 1 * goes_on[first] + goes_on[stop]

        in_value, (in_name, in_long_name) = (text.kind_at > 0) & (text.opens_typed == 0), self.in_names()
        opens_entity = ~self.in_entity[first] | self.is_stop[self.at(first - 1)]  # without its "the"
        cuts_entity = 1 * ~opens_entity + (self.in_entity & self.is_word)[stop]
        is_entity = (cuts_entity == 0) & (
            self._count(self.in_entity) - self.in_entity[first] == self.length - 1
        )
        is_name, is_long_name = (self.is_capital[first] & is_whole(each) for each in (in_name, in_long_name))
        is_company = self.is_company[self.last] & (self.length > 1)
        units.add("type.span", "kind", text.kind_at[first] * is_whole(in_value))
        units.add("type.span", "whole entity", self.entity[first] * is_entity)
        units.add("type.span", "name", is_name, is_long_name, is_company)
        units.add_numbers("type.span", {"company": is_company})
        return {
            "cuts_value": cuts(in_value),
            "cuts_entity": cuts_entity * is_prose,
            "cuts_name": cuts(in_name),
            "cuts_long_name": cuts(in_long_name),
            "is_name": (is_name | is_long_name) & is_prose & (self.length > 1),
        }

    def _phrase(self, units: Units, is_prose: Bools) -> dict[str, ArrayLike]:
        governors, (first, stop) = self.governor[self.inside], np.repeat(self.spans, self.length, axis=0).T
        is_root = (governors < first) | (governors >= stop) | (governors == self.inside)
        roots = np.add.reduceat(is_root & (self.is_word & (self.tag != 0))[self.inside], self.offsets[:-1])
        units.add("syntax.span", "roots", roots.clip(max=4), value=roots > 0)
        tags = {"verbs": "VB VBD VBP VBZ MD", "prepositions": "IN TO", "owners": "POS"}
        units.add_numbers(
            "syntax.span",
            {name: np.sqrt(self._count(_is_named(self.tag, each))) for name, each in tags.items()},
        )
        return {"is_broken_phrase": (roots > 1) & is_prose}

    def _among_typed(self, units: Units) -> None:
        """How a typed value stands among the document's others of its kind."""
        place = np.array([self.outside + 1, 1])
        _, rows, numbers = np.intersect1d(
            self.spans @ place, self.text.typed_spans @ place, return_indices=True
        )
        facts = _typed_facts(self.text)[numbers]
        for name in _FACTS:
            units.add(
                "position.order" if name.endswith("order") else "type.amount",
                name,
                facts["kind"],
                facts[name],
                rows=rows,
            )


@lru_cache(1)
def _typed_facts(text: FieldText) -> np.ndarray:
    """Numbers with decimals or a unit are a kind of their own, apart from counts and identifiers."""
    facts = np.zeros(len(text.typed), [(name, np.int64) for name in _FACTS])
    values: list[Any] = [next(iter(each.readings.values())) for each in text.typed]
    is_amount = [each.kind == NUMBER and ("" not in each.readings or bool(each.unit)) for each in text.typed]
    facts["kind"] = text.typed_kinds + len(KINDS) * np.array(is_amount, bool)
    facts["unit"] = [symbol(each.unit) for each in text.typed]
    for kind in np.unique(facts["kind"]):
        own = np.flatnonzero(facts["kind"] == kind)
        distinct = {value: rank for rank, value in enumerate(sorted({values[n] for n in own}))}
        ranks, order = np.array([distinct[values[n]] for n in own]), np.arange(len(own))
        facts["rank"][own], facts["from_least"][own] = (
            (len(distinct) - 1 - ranks).clip(max=4),
            ranks.clip(max=2),
        )
        facts["order"][own], facts["back_order"][own] = order.clip(max=3), order[::-1].clip(max=2)
        facts["mentions"][own] = _counts(ranks).clip(max=4)
        facts["own_order"][own[np.unique(ranks, return_index=True)[1]]] = 1
        if kind > len(KINDS) and len(distinct) <= _MOST_SUMMED:
            amounts = [each for each in distinct if each]
            sums = {one + other for one in amounts for other in amounts if one < other}
            terms = {other - one for one in amounts for other in amounts if one < other != 2 * one}
            facts["sums"][own] = [
                (values[n] in sums) + 2 * (values[n] in terms) + 4 * (not values[n]) for n in own
            ]
    return facts


def _is_named(labels: Ints, names: str) -> Bools:
    """Whether each of spaCy's tags or labels is one of these."""
    return np.asarray((labels[:, None] == _ids(names)).any(axis=1))


@cache
def _ids(names: str) -> Ints:
    from spacy.strings import get_string_id

    return np.array(list(map(get_string_id, names.split())), np.uint64).view(np.int64)


def _counts(values: Ints) -> Ints:
    """How often each entry's value occurs."""
    _, inverse, counts = np.unique(values, return_inverse=True, return_counts=True)
    return counts[inverse]


def _distinct(rows: Ints, symbols: Ints) -> tuple[Ints, Ints]:
    pairs = np.unique(rows << 33 | symbols)
    return pairs >> 33, pairs & (1 << 33) - 1
