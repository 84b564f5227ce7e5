"""The right option, where a record gives it by letter or number."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, islice
from string import ascii_uppercase
from typing import Any

from entityrank.data.fields import cell_list, is_missing, plain_name, written_value, wrong_type
from entityrank.errors import InputError

Values = dict[str, Any]  # a question's fields, with the record's others under `extra`

_NUMBERS = [str(number) for number in range(1000)]
_KEYS: dict[str, Sequence[str]] = {
    "option_letter": list(ascii_uppercase),
    "option_from_0": _NUMBERS,
    "option_from_1": _NUMBERS[1:],
}
_OPTION_COLUMN = re.compile(r"(?:option|choice)_?[a-z\d]|[a-h]")
_LABEL_COLUMNS = ("label", "answer_index", "answer_idx", "answerkey", "answer_key")
_NO_LABEL = ("-1", "")  # in Hugging Face's test splits
RECORDS_CONSULTED = 1000


def gather_options(values: Values) -> None:
    """Make `candidates` a list, wherever the options stand, and take a `label` for a missing answer."""
    extra, options = values["extra"], written_value(values.get("candidates"))
    if options is None:
        names = [key for key in extra if _OPTION_COLUMN.fullmatch(plain_name(key))]
        if len(names) < 2 or plain_name(min(names, key=plain_name))[-1] not in "a01":
            return
        options = [extra.pop(key) for key in sorted(names, key=plain_name)]
    if values.keys().isdisjoint(["answers", "option_text", *_KEYS]):
        label = next((value for key, value in extra.items() if plain_name(key) in _LABEL_COLUMNS), "")
        if type(label) in (str, int, float) and _key(label) not in _NO_LABEL:
            values["answers"] = label
    if isinstance(options, Mapping) and "name" not in options:
        if isinstance(options.get("text"), list) and isinstance(options.get("label"), list):
            options = dict(zip(map(str, options["label"]), options["text"], strict=False))
        by_key = {_key(key): option for key, option in options.items()}
        if option := by_key.get(_key(values.get("answers"))):
            values["answers"] = [option]
        options = list(options.values())
    if isinstance(options, str) and "|" not in options and re.search("[,;\n]", options):
        raise wrong_type("the candidates", 'a list, as in ["Ada", "Bo"] or Ada|Bo', options)
    values["candidates"] = cell_list(options, "|")


def chosen_options(values: Values) -> list[str]:
    """The names of the options that `option_letter`, `option_from_0` or `option_from_1` point to."""
    chosen = []
    for field in _KEYS.keys() & values.keys():
        if (key := _key(values[field])) not in _NO_LABEL:
            if not (name := _options_by_key(values, field).get(key)):
                keys = ", ".join(_options_by_key(values, field)) or "which the record lacks"
                raise wrong_type("the answer", f"one of the options, {keys:.80}", values[field])
            chosen.append(name)
    return chosen


def with_keys_settled(questions: Iterator[tuple[str, Values]]) -> Iterator[tuple[str, Values]]:
    """Move answers that are letters or numbers of options to the field that says so.

    One record cannot show whether `1` is the first option, the second, or an option's text. Its neighbours can.
    """
    for place, values in questions:
        if _is_labelled(values):
            break
        yield place, values
    else:
        return
    may_be_key = any(_key(values["answers"]) in keys for keys in _KEYS.values())
    first = [(place, values), *islice(questions, RECORDS_CONSULTED if may_be_key else 0)]
    field = may_be_key and _key_field([each for _, each in first if _is_labelled(each)], place)
    for place, values in chain(first, questions):
        if field and _is_labelled(values):
            values[field] = values.pop("answers")
        yield place, values


def _key_field(labelled: list[Values], place: str) -> str | None:
    """The field that explains most of the answers, or None if they are best taken as text."""
    picks = {
        field: [_options_by_key(each, field).get(_key(each["answers"])) for each in labelled]
        for field in _KEYS
    }
    counts = {field: len(list(filter(None, names))) for field, names in picks.items()}
    best = max(counts, key=counts.__getitem__)
    texts = [_key(each["answers"]) for each in labelled]
    as_texts = sum(
        text in (_key(_name(option)) for option in each["candidates"])
        for text, each in zip(texts, labelled, strict=True)
    )
    are_lists = all(isinstance(each["answers"], list) for each in labelled)  # as `write_examples` writes text
    if as_texts == counts[best] == len(labelled) and texts != list(map(_key, picks[best])) and not are_lists:
        readings = " or ".join(f"{field}=COLUMN" for field in counts if counts[field] == as_texts)
        raise InputError(
            f"{place}: the answers may be the options' text or their places; you must say which, with "
            f"--columns option_text=COLUMN or {readings} (`columns=` in Python)"
        )
    if as_texts >= counts[best] or 2 * counts[best] <= len(labelled):
        return None
    if best != "option_letter" and counts["option_from_0"] == counts["option_from_1"]:
        raise InputError(
            f"{place}: the answers may count the options from 0 or from 1; you must say which, with "
            "--columns option_from_0=COLUMN or option_from_1=COLUMN (`columns=` in Python)"
        )
    return best


def _is_labelled(values: Values) -> bool:
    return "answers" in values and "option_text" not in values and bool(values.get("candidates"))


def _options_by_key(values: Values, field: str) -> dict[str, str]:
    names = map(_name, values.get("candidates", ()))
    return {key: name for key, name in zip(_KEYS[field], names, strict=False) if name}


def _name(option: Any) -> str:
    name = option.get("name") if isinstance(option, Mapping) else getattr(option, "name", option)
    return "" if is_missing(name) else name if isinstance(name, str) else _key(name)


def _key(answer: Any) -> str:
    """`b`, `(B)` and `["B."]` are all `B`, and `2.0` is `2`."""
    if isinstance(answer := written_value(answer), list) and len(answer) == 1:
        answer = answer[0]
    return str(answer).strip("(). ").removesuffix(".0").upper()
