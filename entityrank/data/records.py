"""Examples to and from records: the objects of the native format, dicts, and data frame rows."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import chain, islice
from numbers import Integral
from os import PathLike
from typing import Any

from entityrank._runtime.progress import log
from entityrank.data.example import PLACEHOLDER, Candidate, Example, guess_language
from entityrank.data.fields import (
    QUESTION_FIELDS,
    Columns,
    Renaming,
    as_flag,
    as_list,
    as_plain,
    as_text,
    cell_list,
    is_missing,
    written_value,
    wrong_type,
)
from entityrank.data.layouts import layout_of
from entityrank.data.options import (
    RECORDS_CONSULTED,
    Values,
    chosen_options,
    gather_options,
    with_keys_settled,
)
from entityrank.data.own_inputs import as_data, take_own_inputs
from entityrank.data.passage_records import (
    CANDIDATE_FIELDS,
    as_anchor,
    candidate_record,
    cuts_word,
    passage_and_candidates,
    passage_text,
    stray_values,
)
from entityrank.errors import InputError

Placed = Iterable[tuple[str, Any]]  # records, each with where it stands, for messages
OnBad = Callable[[InputError], None] | None

_SPLIT_PLACEHOLDER = re.compile(r"@\s+placeholder\b")
_WHOLE_NUMBER = re.compile(r"\d+")
_INDEX_COLUMNS = ("", "Unnamed: 0", "__index_level_0__")


def as_examples(X: Any, y: Any = None, columns: Columns = None) -> list[Example]:
    """Return scikit-learn's `X` as Examples. `y` has an answer or a list of them for each, and wins.

    None in `y` says that no candidate is right.

    >>> as_examples([{"context": "It ended in 1969.", "question": "When?", "answer": 1969}])[0].answers
    ('1969',)
    """
    examples = list(stream_examples(X, columns))
    return examples if y is None else _with_answers(examples, y)


def stream_examples(X: Any, columns: Columns = None, on_bad: OnBad = None) -> Iterator[Example]:
    """Yield Examples, mappings or a data frame's rows as Examples, one at a time."""
    placed = ((f"X[{index}]", as_plain(item)) for index, item in enumerate(rows_of(X)))
    yield from RecordParser(Renaming(columns), on_bad).examples(placed)


def rows_of(X: Any) -> Iterable[Any]:
    if isinstance(X, str | PathLike):
        raise InputError(f"X must hold questions, not {str(X)!r:.60}; for a file, pass read_examples(path)")
    if to_rows := getattr(X, "to_dicts", None) or getattr(X, "to_pylist", None):  # Polars, Arrow
        return to_rows()
    if hasattr(X, "columns") and hasattr(X, "to_dict"):
        return X.to_dict("records")
    return _one_per_question(X, "X", "a list of Examples or dicts, a data frame, or one split of a data set")


class RecordParser:
    """Makes Examples of one source's records. Neighbours on one passage share its text and its candidates."""

    def __init__(self, renaming: Renaming, on_bad: OnBad = None) -> None:
        self._renaming, self._on_bad = renaming, on_bad
        self._unmet: list[str] | None = None  # the names in `columns` that no record has had so far
        self._first_fields = ""
        self._stray_keys: set[str] = set()  # of candidates, once reported
        self._has_cut_word = False
        self._written: tuple[Any, ...] = ()
        self._parsed: tuple[str, tuple[Candidate, ...] | None, tuple[tuple[str, str], ...]] = ("", None, ())

    def examples(self, records: Placed) -> Iterator[Example]:
        for place, values in with_keys_settled(self._with_columns_met(self._questions(records))):
            try:
                example = values.get("example") or self._example(values)
            except InputError as error:
                self._reject(place, error)
            else:
                self._report_cut_word(place, example)
                yield example

    def _with_columns_met(self, questions: Iterator[tuple[str, Values]]) -> Iterator[tuple[str, Values]]:
        """A record may lack a column that the user named, but not all of the first ones."""
        first = []
        for each in islice(questions, RECORDS_CONSULTED):
            first.append(each)
            if not self._unmet:
                break
        if self._unmet:
            raise InputError(
                f"--columns names {self._unmet[0]!r}, but {self._first_fields}; use one of those"
            )
        yield from chain(first, questions)

    def _questions(self, records: Placed) -> Iterator[tuple[str, Values]]:
        for place, record in records:
            if isinstance(record, Example):
                yield place, {"example": record}
                continue
            layout = None if "passage" in self._renaming.sources else layout_of(record)
            try:
                found: Any = list(layout(record)) if layout else self._values(record, place)
            except InputError as error:
                self._reject(place, error)
                continue
            if layout:
                yield from self._questions((f"{place}, {at}" if at else place, part) for at, part in found)
            else:
                yield place, found

    def _values(self, record: Any, place: str) -> Values:
        if not isinstance(record, Mapping):
            raise wrong_type("a record", "an object with passage and question", record)
        if self._renaming.sources:
            if self._unmet is None:
                self._unmet = self._renaming.lacking(record)
                self._first_fields = f"the fields of {place} are: {', '.join(map(str, record)):.200}"
            elif self._unmet:
                self._unmet = [name for name in self._renaming.lacking(record) if name in self._unmet]
            record = self._renaming.apply(record)
        _check_one_label(record)
        try:
            values = QUESTION_FIELDS.values(record)
        except InputError as error:
            raise InputError(f"{error}, or say which field it is with --columns FIELD=YOUR_NAME") from None
        values["extra"] = {
            str(key): value if isinstance(value, str | int | float | list | dict) else str(value)
            for key, value in record.items()
            if not (QUESTION_FIELDS.field(key) or key in _INDEX_COLUMNS or is_missing(value))
        }
        values |= take_own_inputs(values["extra"], self._renaming.sources)
        gather_options(values)
        return values

    def _example(self, values: Values) -> Example:
        written = (values["passage"], values.get("candidates"), values.get("entity_names"))
        if written != self._written:
            self._parsed = (*passage_and_candidates(*written[:2]), _entity_names(written[2]))
            self._written = written
            self._report_stray_keys(written[1])
        labels = values.get("option_text", values.get("answers"))
        items = as_list(chosen_options(values) or cell_list(labels, "|"))
        answers = answer_texts(items)
        # An answer object without text is how Hugging Face's SQuAD 2.0 says that there is no answer.
        unanswerable = as_flag(values.get("unanswerable", bool(items) and not answers), "'unanswerable'")
        return Example(
            passage=self._parsed[0],
            question=joined_placeholder(as_text(values["question"], "the question")),
            id=as_text(values["id"], "the id") if "id" in values else "",
            group=as_text(values["group"], "the group") if "group" in values else "",
            answers=() if unanswerable else answers,
            candidates=self._parsed[1],
            tokenized=as_flag(values.get("tokenized", False), "'tokenized'"),
            language=as_text(values["language"], "the language").lower() if "language" in values else "",
            entity_names=self._parsed[2],
            unanswerable=unanswerable,
            extra=values["extra"],
            anchor=as_anchor(values["anchor"], passage_text(written[0])) if "anchor" in values else None,
            data=as_data(values.get("data", {}), "'data'"),
        )

    def _report_stray_keys(self, candidates: Any) -> None:
        keys = {
            key for each in as_list(candidates) if isinstance(each, Mapping) for key in stray_values(each)
        }
        if new := sorted(keys - self._stray_keys):
            self._stray_keys |= keys
            log.warning(
                "Taking the candidates' keys %s as their `data`, which `given` and your templates read. "
                "A candidate's own fields are %s",
                *(", ".join(map(repr, new[:8])), ", ".join(CANDIDATE_FIELDS.names)),
            )

    def _report_cut_word(self, place: str, example: Example) -> None:
        if example.anchor and not self._has_cut_word and cuts_word(example.anchor, example.passage):
            self._has_cut_word = True
            log.warning(
                "%s: the anchor is %.40r, which cuts a word. Offsets count characters from 0, spaces included; "
                "was the passage changed after they were taken?",
                *(place, example.passage[slice(*example.anchor)]),
            )

    def _reject(self, place: str, error: InputError) -> None:
        error = InputError(f"{place}: {error}")
        if self._on_bad is None:
            raise error from None
        self._on_bad(error)


def _check_one_label(record: Mapping[str, Any]) -> None:
    keys = [key for key in record if QUESTION_FIELDS.field(key) == "answers" and not is_missing(record[key])]
    if len(keys) > 1:
        given = [set(answer_texts(as_list(cell_list(record[key], "|")))) for key in keys]
        if all(given) and not set.intersection(*given):
            raise InputError(
                f"{keys[0]!r} and {keys[1]!r} give different answers; say which is meant, "
                f"as in --columns answers={keys[0]}"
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
    if example.unanswerable:
        record["unanswerable"] = True
    if example.candidates is not None:
        record["candidates"] = [candidate_record(candidate) for candidate in example.candidates]
    if example.tokenized:
        record["tokenized"] = True
    if example.language != "en" or guess_language(example.passage) != "en":
        record["language"] = example.language
    if example.entity_names:
        record["entity_names"] = dict(example.entity_names)
    others = {key: value for key, value in example.extra.items() if not QUESTION_FIELDS.field(key)}
    own = {"anchor": example.anchor and list(example.anchor), "data": as_plain(example.data)}
    return record | others | {key: value for key, value in own.items() if value}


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
            answers = answer_texts(as_list(as_plain(label)))
            answered.append(replace(example, answers=answers, unanswerable=not answers))
        except InputError as error:
            raise InputError(f"y[{index}]: {error}") from None
    _refuse_codes(answered, labels)
    return answered


def _refuse_codes(examples: list[Example], labels: list[Any]) -> None:
    """Whole numbers that hardly any question holds stand for the answers, and cannot be turned back."""
    if not labels or not all(isinstance(label, Integral) for label in labels):
        return
    held = sum(
        any(c.name == e.answers[0] for c in e.candidates)
        if e.candidates
        else e.answers[0].lstrip("-") in _WHOLE_NUMBER.findall(e.passage.replace(",", ""))
        for e in examples
    )
    if 2 * held < len(examples):
        raise InputError(
            "y holds numbers in place of the answers. If they are the candidates' places, give the candidates' names. "
            "If this is cross_val_predict, which numbers y for any method but predict, leave y out and let X carry "
            "the answers, as in cross_val_predict(ranker, X.assign(answer=y), method='predict_proba')"
        )


def _one_per_question(items: object, what: str, expected: str) -> Iterable[Any]:
    if isinstance(items, str | bytes | Mapping | set) or not isinstance(items, Iterable):
        raise wrong_type(what, expected, items)
    return items


def answer_texts(items: list[Any]) -> tuple[str, ...]:
    """Each item is an answer, or an object whose `text` has none, one or several."""
    if not any(isinstance(item, Mapping) for item in items):
        return tuple([as_text(item, "an answer") for item in items])
    texts = (as_list(item.get("text", item) if isinstance(item, Mapping) else item) for item in items)
    return tuple(dict.fromkeys(as_text(text, "an answer") for each in texts for text in each))


def _entity_names(value: Any) -> tuple[tuple[str, str], ...]:
    if value is None:
        return ()
    names = written_value(value)
    if not isinstance(names, Mapping):
        raise wrong_type("'entity_names'", 'an object, as in {"@entity1": "Ada"}', value)
    return tuple(
        (as_text(marker, "a marker"), as_text(name, "an entity's name"))
        for marker, name in names.items()
        if not is_missing(name)
    )
