"""A record's passage, with what points into it: the candidates and the anchor."""

from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from typing import Any

from entityrank._runtime.text_file import composed
from entityrank.data.example import Candidate, Span, as_span
from entityrank.data.fields import Fields, as_list, as_plain, as_text, wrong_type
from entityrank.data.own_inputs import as_data

CANDIDATE_FIELDS = Fields(required=("name",), name=(), aliases=(), mentions=(), kind=(), data=())


def passage_text(written: Any) -> str:
    if isinstance(written, list):
        written = "\n\n".join(as_text(part, "a part of the passage") for part in as_list(written))
    if not isinstance(written, str):
        raise wrong_type("the passage", "text", written)
    return written


def passage_and_candidates(written: Any, value: Any) -> tuple[str, tuple[Candidate, ...] | None]:
    passage = composed(written := passage_text(written))
    candidates = None if value is None else tuple([_candidate(item, written) for item in as_list(value)])
    if candidates and len(passage) != len(written):
        candidates = tuple(
            replace(c, mentions=c.mentions and tuple(_after_composing(span, written) for span in c.mentions))
            for c in candidates
        )
    return passage, candidates


def as_anchor(value: Any, written: str) -> Span | None:
    return (
        None
        if all(each is None for each in value)
        else _after_composing(as_span(value, "the anchor", written), written)
    )


def cuts_word(span: Span, passage: str) -> bool:
    """Only cased letters count, since Chinese sets no space between words."""
    sides = (passage[max(edge - 1, 0) : edge + 1] for edge in span)
    return any(len(pair) == 2 and all(c.lower() != c.upper() for c in pair) for pair in sides)


def _after_composing(span: Span, written: str) -> Span:
    """Where a span is once the passage's accents are composed."""
    return len(composed(written[: span[0]])), len(composed(written[: span[1]]))


def _candidate(item: Any, passage: str) -> Candidate:
    if isinstance(item, str):
        return _named(item)
    if isinstance(item, Candidate):
        item = candidate_record(item)
    if not isinstance(item, Mapping):
        return Candidate(as_text(item, "a candidate"))
    values = CANDIDATE_FIELDS.values(item)
    name = as_text(values["name"], "a candidate's name")
    aliases = tuple([as_text(alias, "an alias") for alias in as_list(values.get("aliases"))])
    kind = as_text(values["kind"], "a candidate's kind") if "kind" in values else ""
    data = as_data(stray_values(item), "") | as_data(values.get("data", {}), "a candidate's 'data'")
    if "mentions" not in values:
        return Candidate(name, aliases, None, kind, data)
    what = f"a mention of {name!r:.60}"
    return Candidate(
        name, aliases, tuple([as_span(s, what, passage) for s in as_list(values["mentions"])]), kind, data
    )


def stray_values(candidate: Mapping[str, Any]) -> dict[str, Any]:
    return {str(key): value for key, value in candidate.items() if not CANDIDATE_FIELDS.field(key)}


@lru_cache(maxsize=4096)  # anonymised passages use the same few hundred names
def _named(name: str) -> Candidate:
    return Candidate(as_text(name, "a candidate"))


def candidate_record(candidate: Candidate) -> str | dict[str, Any]:
    record: dict[str, Any] = {"name": candidate.name}
    if candidate.aliases:
        record["aliases"] = list(candidate.aliases)
    if candidate.mentions is not None:
        record["mentions"] = [list(span) for span in candidate.mentions]
    if candidate.kind:
        record["kind"] = candidate.kind
    if candidate.data:
        record["data"] = as_plain(candidate.data)
    return record if len(record) > 1 else candidate.name
