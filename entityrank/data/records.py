"""Examples to and from plain records: the objects of the native format, dicts, and data frame rows."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import lru_cache
from os import PathLike
from typing import Any

from entityrank.data.example import PLACEHOLDER, Candidate, Example, Span, guess_language
from entityrank.data.fields import (
    Fields,
    as_flag,
    as_list,
    as_text,
    cell_list,
    is_missing,
    written_value,
    wrong_type,
)
from entityrank.data.text_file import composed
from entityrank.errors import InputError

QUESTION_FIELDS = Fields(
    required=("passage", "question"),
    passage=("context",),
    question=("query",),
    id=(),
    group=(),
    answers=("answer",),
    candidates=("options", "choices"),
    tokenized=("tokenised",),
    language=(),
    entity_names=(),
)
_CANDIDATE_FIELDS = Fields(required=("name",), name=(), aliases=(), mentions=(), kind=())
_SPLIT_PLACEHOLDER = re.compile(r"@\s+placeholder\b")


def example_from_record(record: Mapping[str, Any]) -> Example:
    """Check a record and return its Example.

    >>> example_from_record({"context": "It ended in 1969.", "question": "When?", "answer": 1969}).answers
    ('1969',)
    """
    return RecordParser().example(record)


class RecordParser:
    """Makes Examples of records in turn. Neighbours on one passage share its text and its candidates."""

    def __init__(self) -> None:
        self._written: tuple[Any, ...] = ()
        self._parsed: tuple[str, tuple[Candidate, ...] | None, tuple[tuple[str, str], ...]] = ("", None, ())

    def example(self, record: object) -> Example:
        values = QUESTION_FIELDS.values(record)
        written = (values["passage"], values.get("candidates"), values.get("entity_names"))
        if written != self._written:
            self._parsed = (*_passage_and_candidates(*written[:2]), _entity_names(written[2]))
            self._written = written
        return Example(
            passage=self._parsed[0],
            question=joined_placeholder(as_text(values["question"], "the question")),
            id=as_text(values["id"], "the id") if "id" in values else "",
            group=as_text(values["group"], "the group") if "group" in values else "",
            answers=_answers(cell_list(values.get("answers"), "|")),
            candidates=self._parsed[1],
            tokenized=as_flag(values.get("tokenized", False), "'tokenized'"),
            language=as_text(values["language"], "the language").lower() if "language" in values else "",
            entity_names=self._parsed[2],
        )


def joined_placeholder(question: str) -> str:
    """Undo a tokeniser's split of `@placeholder`."""
    return _SPLIT_PLACEHOLDER.sub(PLACEHOLDER, question)


def example_to_record(example: Example) -> dict[str, Any]:
    """Return an Example in the native format, without the fields that are at their defaults."""
    record: dict[str, Any] = {
        "id": example.id,
        "group": example.group,
        "passage": example.passage,
        "question": example.question,
    }
    if example.answers:
        record["answers"] = list(example.answers)
    if example.candidates is not None:
        record["candidates"] = [_candidate_record(candidate) for candidate in example.candidates]
    if example.tokenized:
        record["tokenized"] = True
    if example.language != "en" or guess_language(example.passage) != "en":
        record["language"] = example.language
    if example.entity_names:
        record["entity_names"] = dict(example.entity_names)
    return record


def as_examples(X: Any, y: Any = None) -> list[Example]:
    """Return scikit-learn's `X` as Examples. `y` has an answer or a list of them for each, and wins."""
    examples = list(stream_examples(X))
    return examples if y is None else _with_answers(examples, y)


def stream_examples(X: Any) -> Iterator[Example]:
    """Yield Examples, dicts or a data frame's rows as Examples, one at a time."""
    if isinstance(X, str | PathLike):
        raise InputError(f"X must hold questions, not {str(X)!r:.60}; for a file, pass read_examples(path)")
    if hasattr(X, "columns") and hasattr(X, "to_dict"):
        X = X.to_dict("records")
    for index, item in enumerate(_one_per_question(X, "X", "a list of Examples or dicts, or a data frame")):
        try:
            yield item if isinstance(item, Example) else example_from_record(item)
        except InputError as error:
            raise InputError(f"X[{index}]: {error}") from None


def _with_answers(examples: list[Example], y: Any) -> list[Example]:
    rows = y.to_numpy() if hasattr(y, "columns") else y
    labels = list(
        _one_per_question(rows, "y", "a list with an answer, or a list of answers, for each question")
    )
    if len(labels) != len(examples):
        raise InputError(f"X has {len(examples)} questions but y has {len(labels)} items; give one for each")
    answered = []
    for index, (example, label) in enumerate(zip(examples, labels, strict=True)):
        try:
            answered.append(replace(example, answers=_answers(as_list(label))))
        except InputError as error:
            raise InputError(f"y[{index}]: {error}") from None
    return answered


def _one_per_question(items: object, what: str, expected: str) -> Iterable[Any]:
    if isinstance(items, str | bytes | Mapping | set) or not isinstance(items, Iterable):
        raise wrong_type(what, expected, items)
    return items


def _answers(items: list[Any]) -> tuple[str, ...]:
    return tuple([as_text(item, "an answer") for item in items])


def _passage_and_candidates(written: Any, value: Any) -> tuple[str, tuple[Candidate, ...] | None]:
    if not isinstance(written, str):
        raise wrong_type("the passage", "text", written)
    passage, candidates = composed(written), _candidates(value, written)
    if candidates and len(passage) != len(written):
        candidates = tuple(_after_composing(candidate, written) for candidate in candidates)
    return passage, candidates


def _after_composing(candidate: Candidate, written: str) -> Candidate:
    """Move the mentions to where they are once the passage's accents are composed."""
    if not candidate.mentions:
        return candidate
    spans = (
        (len(composed(written[:start])), len(composed(written[:end]))) for start, end in candidate.mentions
    )
    return replace(candidate, mentions=tuple(spans))


def _candidates(value: Any, passage: str) -> tuple[Candidate, ...] | None:
    if value is None:
        return None
    items = cell_list(value, "|")
    if isinstance(value, str) and items == [value] and re.search("[,;\n]", value):
        raise wrong_type("the candidates", 'a list, as in ["Ada", "Bo"] or Ada|Bo', value)
    return tuple([_named(item) if isinstance(item, str) else _candidate(item, passage) for item in items])


def _candidate(item: Any, passage: str) -> Candidate:
    if isinstance(item, Candidate):
        item = _candidate_record(item)
    if not isinstance(item, Mapping):
        return Candidate(as_text(item, "a candidate"))
    values = _CANDIDATE_FIELDS.values(item)
    name = as_text(values["name"], "a candidate's name")
    aliases = tuple([as_text(alias, "an alias") for alias in as_list(values.get("aliases"))])
    kind = as_text(values["kind"], "a candidate's kind") if "kind" in values else ""
    if "mentions" not in values:
        return Candidate(name, aliases, kind=kind)
    mentions = tuple([_span(span, name, passage) for span in as_list(values["mentions"])])
    return Candidate(name, aliases, mentions, kind)


@lru_cache(maxsize=4096)  # anonymised passages use the same few hundred names
def _named(name: str) -> Candidate:
    return Candidate(as_text(name, "a candidate"))


def _span(written: Any, name: str, passage: str) -> Span:
    match written if type(written) is list else as_list(written):
        case [int(start), int(end)] if 0 <= start < end <= len(passage):
            return start, end
    expected = f"[start, end] in characters, with 0 <= start < end <= {len(passage)}"
    raise wrong_type(f"a mention of {name!r:.60}", expected, written)


def _candidate_record(candidate: Candidate) -> str | dict[str, Any]:
    record: dict[str, Any] = {"name": candidate.name}
    if candidate.aliases:
        record["aliases"] = list(candidate.aliases)
    if candidate.mentions is not None:
        record["mentions"] = [list(span) for span in candidate.mentions]
    if candidate.kind:
        record["kind"] = candidate.kind
    return record if len(record) > 1 else candidate.name


def _entity_names(value: Any) -> tuple[tuple[str, str], ...]:
    if value is None:
        return ()
    names = written_value(value) if isinstance(value, str) else value
    if not isinstance(names, Mapping):
        raise wrong_type("'entity_names'", 'an object, as in {"@entity1": "Ada"}', value)
    return tuple(
        (as_text(marker, "a marker"), as_text(name, "an entity's name"))
        for marker, name in names.items()
        if not is_missing(name)
    )
