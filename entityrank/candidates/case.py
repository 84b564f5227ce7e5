"""What a template sees: one question, its passage and the fitted components. Never the answer."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from functools import wraps
from typing import TYPE_CHECKING, Any, ClassVar, Protocol, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from entityrank._runtime.jit import kernel
from entityrank.candidates.annotation import Passage, Question
from entityrank.text.arrays import ARC, Arcs, Bools, Floats, Mentions
from entityrank.text.docs import Reach
from entityrank.text.parser import Parser
from entityrank.text.sentences import Sentence

if TYPE_CHECKING:
    from spacy.tokens import Doc, Span


class Named(Protocol):
    name: ClassVar[str]


Value = TypeVar("Value")
Fitted = TypeVar("Fitted", bound=Named)


class Case:
    """One question, annotated, without its answer. The library makes these, and gives them to templates.

    Attributes
    ----------
    size, candidates
        The number of candidates, and the `Candidate`s in order of first mention.
    tokens, asked
        Record arrays of the passage's and the question's tokens. `asked[blank]` is the blank.
    mentions
        Records of `candidate`, `start`, `end` (in tokens) and `sentence`, in reading order.
    anchor, anchor_tokens
        The question's place in the passage, in characters and in tokens, with the end excluded; or None.
    data
        The question's own values. A candidate's are in `candidates[n].data`.
    doc, question_doc, spans, anchor_span
        The same in spaCy's terms.
    parsable
        Whether each sentence is worth parsing, as far as the first stage can tell.
    pipeline
        The name or folder of the spaCy pipeline.
    scores
        What each first stage made of the candidates, by its name. Read it with `scores_of`.
    """

    _reach = Reach.ALL

    def __init__(
        self,
        passage: Passage,
        question: Question,
        components: Mapping[str, Named],
        parser: Parser,
        anchor: tuple[int, int] | None = None,
        data: Mapping[str, Any] | None = None,
    ) -> None:
        self.anchor, self.data = anchor, data or {}
        self.passage, self.question = passage, question
        self.tokens, self.mentions, self.candidates = passage.tokens, passage.mentions, passage.candidates
        self.asked, self.blank = question.tokens, question.blank
        self.size = len(passage.candidates)
        self.parsable: Bools = np.ones(len(passage.bounds) - 1, np.bool_)
        self._components, self._parser, self.pipeline = components, parser, parser.pipeline
        self.scores: dict[str, Any] = {}
        self._memo: dict[Callable[..., Any], Any] = {}
        self._kept: dict[tuple[Hashable, ...], Any] = {}
        parser.docs.expect((passage.text, passage.tokens), (question.text, question.tokens))

    @property
    def doc(self) -> "Doc":
        """The passage as spaCy reads it. `doc[n]` is `tokens[n]`."""
        return self._parser.docs.doc(self.passage.text, self.passage.tokens, self._reach)

    @property
    def question_doc(self) -> "Doc":
        """The question as spaCy reads it. `question_doc[blank]` is the blank."""
        return self._parser.docs.doc(self.question.text, self.question.tokens, self._reach)

    @property
    def spans(self) -> list[list["Span"]]:
        """For each candidate, its mentions in `doc`."""
        doc, spans = self.doc, [list["Span"]() for _ in self.candidates]
        for candidate, start, end in self.mentions[["candidate", "start", "end"]].tolist():
            spans[candidate].append(doc[start:end])
        return spans

    @property
    def anchor_tokens(self) -> tuple[int, int] | None:
        """The tokens that the anchor touches, or else the next one."""
        if self.anchor is None:
            return None
        tokens = self.passage.tokens
        first = min(int(tokens["end"].searchsorted(self.anchor[0], "right")), len(tokens) - 1)
        return first, max(int(tokens["start"].searchsorted(self.anchor[1])), first + 1)

    @property
    def anchor_span(self) -> "Span | None":
        """The anchor in `doc`."""
        return None if (places := self.anchor_tokens) is None else self.doc[slice(*places)]

    def with_passage(self, passage: Passage) -> "Case":
        """The same question with other candidates. Nothing worked out so far carries over."""
        return Case(passage, self.question, self._components, self._parser, self.anchor, self.data)

    def component(self, wanted: type[Fitted]) -> Fitted:
        """A fitted component that the template declared among its `needs`."""
        return self._components[wanted.name]  # type: ignore[return-value]

    def scores_of(self, network: str) -> Any:
        """What a first stage left under this name. If none has, the component of that name is run."""
        if network not in self.scores:
            self.scores[network] = self._components[network].score(self)  # type: ignore[attr-defined]
        return self.scores[network]

    def best(self, values: ArrayLike) -> Floats:
        """From a value or row for each mention, the greatest for each candidate; 0 without a mention."""
        return _best(self.mentions, _as_rows(values), self.size)

    def total(self, values: ArrayLike) -> Floats:
        """From a value or row for each mention, the sum for each candidate."""
        return _total(self.mentions, _as_rows(values), self.size)

    def sentence(self, number: int) -> Sentence:
        """The passage's text, and the tokens of one sentence."""
        bounds = self.passage.bounds
        return Sentence(self.passage.text, self.passage.tokens[bounds[number] : bounds[number + 1]])

    def question_arcs(self) -> Arcs:
        """The question's parse, or no arcs if no sentence is worth parsing."""
        if not self.parsable.any():
            return np.zeros(len(self.asked), ARC)
        return self._parser.arcs(Sentence(self.question.text, self.question.tokens))

    def passage_arcs(self, sentences: Iterable[int]) -> Arcs:
        """An arc for each token of the passage, filled in for these sentences only."""
        arcs, bounds = np.zeros(len(self.tokens), ARC), self.passage.bounds
        for number in sentences:
            arcs[bounds[number] : bounds[number + 1]] = self._parser.arcs(self.sentence(number))
        return arcs


def per_question(function: Callable[[Case], Value]) -> Callable[[Case], Value]:
    """Work out a value once, however many templates use it."""

    @wraps(function)
    def remembering(case: Case) -> Value:
        if function not in case._memo:
            case._memo[function] = function(case)
        return case._memo[function]

    return remembering


def across_passes(function: Callable[..., Value]) -> Callable[..., Value]:
    """As `per_question`, but fitting may keep the value on disk for its later passes.

    It must not depend on a stage, or on a component that can be tuned.
    """

    @wraps(function)
    def remembering(case: Case, *settings: Hashable) -> Value:
        if (key := (function.__module__, function.__qualname__, *settings)) not in case._kept:
            case._kept[key] = function(case, *settings)
        return case._kept[key]

    return remembering


def per_passage(function: Callable[[Case], Value]) -> Callable[[Case], Value]:
    """Work out a value once for all the questions on a passage. It must not depend on the question."""

    @wraps(function)
    def remembering(case: Case) -> Value:
        memo = case.passage.memo
        if function not in memo:
            memo[function] = function(case)
        return memo[function]

    return remembering


def _as_rows(values: ArrayLike) -> Floats:
    rows = np.ascontiguousarray(values, np.float32)
    return rows[:, None] if rows.ndim == 1 else rows


@kernel
def _best(mentions: Mentions, values: Floats, size: int) -> Floats:
    if len(values) != len(mentions):
        raise ValueError("give one value for each mention")
    best = np.zeros((size, values.shape[1]), np.float32)
    seen = np.zeros(size, np.bool_)
    for number, mention in enumerate(mentions):
        for column in range(values.shape[1]):
            if not seen[mention.candidate] or values[number, column] > best[mention.candidate, column]:
                best[mention.candidate, column] = values[number, column]
        seen[mention.candidate] = True
    return best


@kernel
def _total(mentions: Mentions, values: Floats, size: int) -> Floats:
    if len(values) != len(mentions):
        raise ValueError("give one value for each mention")
    total = np.zeros((size, values.shape[1]), np.float32)
    for number, mention in enumerate(mentions):
        for column in range(values.shape[1]):
            total[mention.candidate, column] += values[number, column]
    return total
