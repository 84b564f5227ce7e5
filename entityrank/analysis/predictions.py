"""Any system's saved answers, as a scorer."""

import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from entityrank._runtime.sources import source_files
from entityrank._runtime.text_file import TextFile
from entityrank.data.example import Candidate, Example
from entityrank.data.fields import Fields, as_list, as_text, is_missing
from entityrank.data.formats import json_lines
from entityrank.data.ranking import Phrase, Ranking, mark_right
from entityrank.errors import InputError
from entityrank.ranking.scorer import Scorer

_FIELDS = Fields(
    required=("id", "answer"), may_be_empty=True, id=(), answer=("prediction", "prediction_text"), ranking=()
)
_ENTRY_FIELDS = Fields(required=("candidate",), candidate=(), aliases=())
_REMEDY = 'give what `predict` writes, or one JSON object of ids and answers, as in {"q1": "Ada"}'
_UNANSWERED = (Candidate("<unanswered>"),)  # wrong even where abstaining is right

Choices = tuple[Candidate, ...]  # best first; none is an abstention


class Predictions(Scorer):
    """Looks each question up by its id. It keeps no probabilities, which another system need not calibrate."""

    def __init__(self, choices: Mapping[str, Choices]) -> None:
        self.choices = choices

    @classmethod
    def of(cls, answers: Mapping[Any, Any]) -> "Predictions":
        return cls(dict(_entries(answers)))

    @classmethod
    def read(cls, path: Path) -> "Predictions":
        choices: dict[str, Choices] = {}
        for source in source_files(path):
            file = TextFile(source, None)
            for line, value in _json_values(file):
                try:
                    for id, found in _entries(value):
                        if choices.setdefault(id, found) != found:
                            raise InputError(f"the id {id!r:.60} has two predictions; keep one")
                except InputError as error:
                    raise file.error(str(error), line) from None
        if not choices:
            raise InputError(f"{path} holds no predictions; {_REMEDY}")
        return cls(choices)

    @property
    def are_ranked(self) -> bool:
        return any(len(each) > 1 for each in self.choices.values())

    def warnings(self, name: str, examples: Sequence[Example]) -> Iterator[str]:
        """What would lower the score through no fault of the system. Ids that cannot be matched are an error."""
        by_id: dict[str, Example] = {}
        for example in examples:
            if by_id.setdefault(example.id, example) != example:
                raise InputError(
                    f"two questions have the id {example.id!r}, so {name} cannot be matched to them"
                )
        answered = [example for example in examples if example.id in self.choices]
        if not answered:
            raise InputError(
                f"{name} has none of the questions' ids: it starts with {next(iter(self.choices), '')!r:.60}, "
                f"and they with {examples[0].id!r:.60}; check that it was made for these questions"
            )
        if missing := len(examples) - len(answered):
            yield f"It has no prediction for {missing:,} of the questions, which count as wrong"
        listed = [(e.candidates, self._choices_for(e)) for e in answered if e.candidates]
        if strays := [chosen[0].name for given, chosen in listed if chosen and chosen[0] not in given]:
            yield (
                f"{len(strays):,} of its answers, such as {strays[0]!r:.60}, are none of the question's "
                "candidates; give an option's text, not its letter or number"
            )

    def warm_up(self, example: Example) -> None:
        pass

    def rank_batch(self, examples: Sequence[Example]) -> list[Ranking]:
        chosen = zip(examples, map(self._choices_for, examples), strict=True)
        return [Ranking(e.id, each, (0.0,) * len(each), (0.0,) * len(each)) for e, each in chosen]

    def _choices_for(self, example: Example) -> Choices:
        """Given candidates stand in for their names, so that aliases count, and `King` is not `king`."""
        choices, given = self.choices.get(example.id, _UNANSWERED), example.candidates
        if not given or not choices or example.id not in self.choices:
            return choices
        by_name = {candidate.name: candidate for candidate in given}
        named = (by_name.get(each.name) or _meant(each.name, given) for each in choices)
        return tuple(dict.fromkeys([*named, *given]))


def is_predictions(path: Path) -> bool:
    """Whether this is a file or a pipe, and no model, which is a zip."""
    if not path.exists() or path.is_dir() or path.suffix == ".model":
        return False
    return not (path.is_file() and zipfile.is_zipfile(path))


def _meant(name: str, given: Choices) -> Candidate:
    matches = (mark_right(each, [name]) for each in (given, [Phrase(each.name) for each in given]))
    return next((given[each.index(True)] for each in matches if any(each)), Candidate(name))


def _json_values(file: TextFile) -> Iterator[tuple[int, Any]]:
    if not file.is_text or any(line[0] not in "{[" for line in file.opening[:1]):
        raise file.error(f"this is neither a model nor predictions; {_REMEDY}")
    for line, value in json_lines.records(file):
        yield from ((line, each) for each in (value if isinstance(value, list) else [value]))


def _entries(value: Any) -> Iterable[tuple[str, Choices]]:
    if not isinstance(value, Mapping):
        raise InputError(f"{value!r:.60} has no id; {_REMEDY}")
    if "id" not in map(_FIELDS.field, value):
        return ((as_text(id, "an id"), _bare(answer, id)) for id, answer in value.items())
    if "passage" in value or "context" in value:
        raise InputError(f"this is a question, whose own answer would be scored; {_REMEDY}")
    fields = _FIELDS.values(value)
    id = as_text(fields.get("id"), "the id")
    if "answer" not in fields or "ranking" not in fields:
        return [(id, _bare(fields.get("answer"), id))]
    return [(id, tuple(map(_ranked, as_list(fields["ranking"]))))]


def _bare(answer: Any, id: object) -> Choices:
    """A phrase, so that it is judged by its words."""
    return () if is_missing(answer) else (Phrase(as_text(answer, f"the prediction for {id!r:.60}")),)


def _ranked(entry: Any) -> Candidate:
    fields = _ENTRY_FIELDS.values(entry)
    aliases = (as_text(alias, "an alias") for alias in as_list(fields.get("aliases")))
    return Candidate(as_text(fields["candidate"], "a candidate"), tuple(aliases))
