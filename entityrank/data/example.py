"""The records that every format becomes."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from numbers import Real
from typing import Any

from entityrank._runtime import limits
from entityrank._runtime.hashes import text_hash
from entityrank.documents.blocks import Block
from entityrank.errors import InputError

PLACEHOLDER = "@placeholder"
NOT_STATED = "Not stated"  # the candidate by which a field's model says that the text has no value
HAN = "\u3400-\u9fff"  # a range of characters
_LETTER = rf"[^\W{HAN}]"  # Chinese puts no space beside a blank
NAMED_BLANK = re.compile(rf"@placeholder(?!{_LETTER})|(?<!{_LETTER})XXXXX(?!{_LETTER})|\[MASK\]")
_UNDERSCORES = re.compile(rf"(?<!{_LETTER})_+(?!{_LETTER})")
_HAN = re.compile(f"[{HAN}]")
_HAN_OR_LATIN_WORD = re.compile(rf"([{HAN}])|[A-Za-z]+")
BLANK = re.compile(f"{NAMED_BLANK.pattern}|{_UNDERSCORES.pattern}")
ENTITY_MARKER = re.compile(r"@entity\d+")

Span = tuple[int, int]


def find_blanks(question: str) -> list[Span]:
    """Where the blanks are. Beside a named blank, underscores are ordinary text."""
    if not ("_" in question or "@" in question or "XX" in question or "[" in question):  # for speed
        return []
    blanks = list(NAMED_BLANK.finditer(question)) or _UNDERSCORES.finditer(question)
    return [blank.span() for blank in blanks]


def with_one_blank(question: str) -> str:
    """Some published questions have a blank for each part of the answer. The first is kept."""
    for start, end in reversed(find_blanks(question)[1:]):
        question = f"{question[:start]}…{question[end:]}"
    return question


def as_span(written: Any, what: str, passage: str) -> Span:
    """Offsets may be floats, as a data frame makes them."""
    match written.tolist() if hasattr(written, "tolist") else written:
        case [start, end] if all(isinstance(each, Real) and each % 1 == 0 for each in (start, end)):
            if 0 <= start < end <= len(passage):
                return int(start), int(end)
    raise InputError(
        f"{what} must be [start, end] in characters, with 0 <= start < end <= {len(passage)}, not {written!r:.60}"
    )


def guess_language(text: str) -> str:
    """Chinese if the opening has more Han characters than words in Latin letters, and otherwise English.

    >>> guess_language("小猫用iPhone拍照。"), guess_language("Tea is 茶 in Chinese.")
    ('zh', 'en')
    """
    found = (
        _HAN_OR_LATIN_WORD.findall(text, 0, 1000) if not text.isascii() and _HAN.search(text, 0, 1000) else []
    )
    return "zh" if 2 * found.count("") < len(found) else "en"


@dataclass(frozen=True, slots=True)
class Candidate:
    """A possible answer.

    Parameters
    ----------
    name : str
    aliases : tuple of str
        Its other names.
    mentions : tuple of (int, int), optional
        Character spans of the passage, end excluded; there may be none. By default, wherever the name or an
        alias occurs.
    kind : str
        The entity type, such as `PERSON` or `DATE`, if it is known.
    data : mapping
        Your own values, for the template `given` and for your templates.
    """

    name: str
    aliases: tuple[str, ...] = ()
    mentions: tuple[Span, ...] | None = None
    kind: str = ""
    data: Mapping[str, Any] = field(default_factory=dict, hash=False, repr=False)


@dataclass(frozen=True, slots=True)
class Example:
    """One question about one passage.

    Parameters
    ----------
    passage, question : str
        A blank in the question is `@placeholder`, `XXXXX`, `[MASK]`, or underscores that stand as a word.
    id : str
        A hash of the passage and question by default.
    group : str
        The story or book, which a split keeps together. A hash of the passage by default.
    answers : tuple of str
        Any of them is right. With none, the answer is unknown, unless the question is `unanswerable`.
    candidates : tuple of Candidate or str, optional
        By default they are found in the passage.
    tokenized : bool
        White space separates the tokens. If the passage has several lines, each is a sentence.
    language : str
        `en` or `zh`. Told from the passage's script by default.
    entity_names : tuple of (str, str)
        `@entityN` markers with the names that they hide. No scorer reads it.
    unanswerable : bool
        The passage is known not to answer the question, as in SQuAD 2.0.
    extra : mapping
        The record's other fields, to slice results by. No scorer reads it, and `==` ignores it.
    blocks : tuple of Block
        For a passage of a document: its paragraphs, headings, fields and table cells, each with its span in
        the passage. Without them, the layout is told from the text.
    anchor : (int, int), optional
        The characters of the passage that the question is about, such as a pronoun; end excluded.
    data : mapping
        Your own values, for the template `given` and for your templates. It must not hold the answer.

    Examples
    --------
    >>> Example("Ada met Bo.", "___ met Bo.", answers=("Ada",)).has_blank
    True
    """

    passage: str
    question: str
    id: str = ""
    group: str = ""
    answers: tuple[str, ...] = ()
    candidates: tuple[Candidate, ...] | None = None
    tokenized: bool = False
    language: str = ""
    entity_names: tuple[tuple[str, str], ...] = ()
    unanswerable: bool = False
    extra: Mapping[str, Any] = field(default_factory=dict, compare=False, repr=False)
    blocks: tuple[Block, ...] = field(default=(), hash=False, repr=False)
    anchor: Span | None = None
    data: Mapping[str, Any] = field(default_factory=dict, hash=False, repr=False)

    def __post_init__(self) -> None:
        for name in ("passage", "question"):
            text = getattr(self, name)
            if not isinstance(text, str) or not text or text.isspace():
                raise InputError(f"the {name} must be text that is not empty, not {text!r:.60}")
        limits.check_count(
            len(self.passage),
            limits.MOST_PASSAGE_CHARACTERS,
            "the passage",
            "characters",
            "split it, or use `ask`",
        )
        limits.check_count(
            len(self.question), limits.MOST_QUESTION_CHARACTERS, "the question", "characters", "shorten it"
        )
        if len(find_blanks(self.question)) > 1:
            raise InputError(
                f"the question {self.question!r:.80} has several blanks; keep one, and fill the rest"
            )
        if isinstance(self.answers, str):
            object.__setattr__(self, "answers", (self.answers,))
        object.__setattr__(self, "answers", tuple(self.answers))
        if self.unanswerable and self.answers:
            raise InputError("the question is marked unanswerable but has an answer; remove one or the other")
        if self.candidates is not None:
            candidates = tuple(Candidate(c) if isinstance(c, str) else c for c in self.candidates)
            limits.check_count(
                len(candidates), limits.MOST_CANDIDATES, "the question", "candidates", "give fewer"
            )
            object.__setattr__(self, "candidates", candidates)
        object.__setattr__(self, "blocks", tuple(self.blocks))
        if self.blocks and any(self.passage[each.start : each.end] != each.text for each in self.blocks):
            raise InputError("the blocks are not those of this passage; give it its own, or none")
        if self.anchor is not None:
            object.__setattr__(self, "anchor", as_span(self.anchor, "the anchor", self.passage))
        if not isinstance(self.data, Mapping):
            raise InputError(f"`data` must be a mapping, as in {{'price': 12.5}}, not {self.data!r:.60}")
        if not self.language:
            object.__setattr__(self, "language", guess_language(self.passage))
        if not self.group:
            object.__setattr__(self, "group", text_hash(self.passage))
        if not self.id:
            place = f"\n{self.anchor}" if self.anchor else ""
            object.__setattr__(self, "id", text_hash(f"{self.passage}\n{self.question}{place}"))

    @property
    def has_blank(self) -> bool:
        """Whether this is a cloze question."""
        return BLANK.search(self.question) is not None


@dataclass(frozen=True, slots=True)
class Document:
    """Unlabelled text to make synthetic questions from, or to search.

    Parameters
    ----------
    id, text : str
    highlights : tuple of str
        A news story's summary sentences.
    """

    id: str
    text: str
    highlights: tuple[str, ...] = ()
