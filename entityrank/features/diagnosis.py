"""Tell when a poor score comes from the set-up, and why."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from entityrank.data.example import ENTITY_MARKER, HAN, Candidate, Example
from entityrank.data.ranking import are_phrases, judged, mark_right
from entityrank.errors import InputError
from entityrank.features.feature_set import FeatureSet
from entityrank.features.rows import LabelledRows
from entityrank.text.arrays import Floats

_LOW_COVERAGE, _MANY_WITHOUT_CANDIDATES, _MUCH_FOREIGN = 0.6, 0.01, 0.3
_SET_UP_CAUSES, _MANY_BY_SET_UP = ("not_listed", "plain_question", "lower_case", "not_a_name"), 0.2
_LANGUAGE_SAMPLING, _LANGUAGE_CHARACTERS = 10, 600
_FEWEST_TO_REFUSE, _HARDLY_ANY = 10, 0.05
_COLUMNS_SHOWN = 8
_ALL_BUT_THE_LABEL = 0.95
# The first wherever the candidates come from the passage, and the second on anonymised text.
_USUALLY_CONSTANT = {"in_passage", "language_model"}
_WORD = re.compile(rf"([{HAN}]+)|([^\W\d_{HAN}]+)")
_ENGLISH = re.compile(r"the|and|of|to|that|with|for|from|is|was|were|are|has|had|he|she|it|you|they|his|her")
_FOREIGN = re.compile(  # the commonest words of other languages in Latin letters
    r"der|die|das|und|ist|ein|eine|im|den|von|mit|de|la|el|los|las|en|que|y|del|un|una|le|les|et|est|des|du|une|"
    r"il|di|che|e|em|um|os|het|een|van|och|og|att|ja|oli|ve|bir|nie|w|z|na|se|je|yang|dan|cu|ya|wa"
)
_ANY_WORD = "use the model `books`, or train with `--features words`"
_CAUSES = {
    "not_listed": "the answers are not among the questions' own candidates; if they are the options' letters or "
    "numbers, say so, as in `--columns option_letter=answer`",
    "not_in_passage": "the answers are not words of their passages; list `candidates` to choose from, or check "
    "that `--columns` names the right fields",
    "not_a_phrase": "the answers are not the short phrases that the model proposes; list `candidates` to choose from",
    "plain_question": "the questions have no blank, and the model ranks only names; use the model `wh`, or "
    "train with `--features wh`",
    "lower_case": f"the text is in lower case, and names are found by their capitals; {_ANY_WORD}",
    "not_a_name": f"the answers are not names, which are all that the model ranks; {_ANY_WORD}",
    "other_name": "the answers are not written as the candidates that were found; list the `candidates`",
}


class Coverage(Counter[str]):
    """Counts of the questions whose answer is a candidate, and of the others by cause. `update` adds more."""

    @classmethod
    def of(cls, examples: Iterable[Example], candidates: Iterable[Sequence[Candidate]]) -> "Coverage":
        counts = cls()
        for number, (example, found) in enumerate(zip(examples, candidates, strict=True)):
            if number % _LANGUAGE_SAMPLING == 0:
                counts["foreign" if is_foreign(example.passage) else "supported"] += 1
            if not example.answers:
                counts["unanswerable" if example.unanswerable else "unknown"] += 1
                continue
            counts["answered"] += 1
            counts["no_candidates"] += not found
            is_found = any(mark_right(found, example.answers)) or any(judged(example, found))
            counts["found" if is_found else _cause(example, found)] += 1
        return counts

    @property
    def answer_in_candidates(self) -> float | None:
        """The share among the questions with a known answer, if there are any."""
        return self["found"] / self["answered"] if self["answered"] else None

    @property
    def _likely_cause(self) -> str:
        return _CAUSES[max(_CAUSES, key=self.__getitem__)]

    def check(self) -> None:
        """Refuse questions whose score would measure the set-up and not the model."""
        found, answered = self["found"], self["answered"]
        if self["unanswerable"] and not answered:
            raise InputError(
                "no question has an answer, so there is nothing to score; if this is a test set with hidden labels, "
                "use `predict`"
            )
        if answered >= _FEWEST_TO_REFUSE and (found <= _HARDLY_ANY * answered or self["not_listed"] > found):
            raise InputError(
                f"the answer is a candidate in only {found:,} of {answered:,} questions, so a score would mislead. "
                f"Likely cause: {self._likely_cause}"
            )

    def warnings(self) -> list[str]:
        warnings, answered = [], self["answered"]
        is_unsupported = self["foreign"] > _MUCH_FOREIGN * (self["foreign"] + self["supported"])
        if is_unsupported:
            warnings.append(
                "The text seems to be in a language other than English or Chinese, which alone are supported; "
                "expect poor scores"
            )
        faults = []
        by_set_up = sum(self[cause] for cause in _SET_UP_CAUSES)
        if self["found"] < _LOW_COVERAGE * answered or by_set_up > _MANY_BY_SET_UP * answered:
            faults.append(f"the answer is a candidate in only {self['found']:,} of {answered:,} questions")
        if self["no_candidates"] > _MANY_WITHOUT_CANDIDATES * answered:
            faults.append(f"{self['no_candidates']:,} of {answered:,} questions have no candidates")
        if faults:
            cause = "the language" if is_unsupported else self._likely_cause
            warnings.append(f"{', and '.join(faults).capitalize()}. Likely cause: {cause}")
        return warnings


def _cause(example: Example, candidates: Sequence[Candidate]) -> str:
    if example.candidates is not None:
        return "not_listed"
    passage = example.passage.lower()
    if not any(answer.lower() in passage for answer in example.answers):
        return "not_in_passage"
    if are_phrases(candidates):
        return "not_a_phrase"
    if example.language == "zh" or ENTITY_MARKER.search(passage):
        return "other_name"
    if not example.has_blank:
        return "plain_question"
    if passage == example.passage:
        return "lower_case"
    return "other_name" if example.answers[0][0].isupper() else "not_a_name"


def is_foreign(text: str) -> bool:
    """Whether the opening has more signs of another language than of English or Chinese. Names are no sign.

    >>> is_foreign("Zoë met José at the café."), is_foreign("Ana vendió el molino."), is_foreign("猫が魚を食べた")
    (False, True, True)
    """
    found = _WORD.findall(text[:_LANGUAGE_CHARACTERS])
    words = [word for _, word in found if word]
    signs = sum(bool(_FOREIGN.fullmatch(w)) or not (w.isascii() or w[0].isupper()) for w in words)
    english = sum(bool(_ENGLISH.fullmatch(word.lower())) for word in words)
    return signs > max(1, 2 * english + (len(found) - len(words)) / 2)  # Japanese has Han characters too


def column_warnings(training: LabelledRows, feature_set: FeatureSet) -> list[str]:
    return _constant_column_warnings(training.matrix, feature_set) + leak_warnings(training, feature_set)


def leak_warnings(training: LabelledRows, feature_set: FeatureSet) -> list[str]:
    """Of the user's given columns, those that all but equal the label."""
    given = [column for each in feature_set.templates if each.named_by for column in each.columns]
    if not given or len((questions := training.instructive()).sizes) < _FEWEST_TO_REFUSE:
        return []

    def share(column: int) -> float:
        return max(_told_by(questions.matrix[:, column], questions), _tells_unanswerable(training, column))

    return [
        f"The column {name} alone tells the label {told:.0%} of the time, so it may hold the label. "
        "Unless it is known before the answer is, take it out of `data`"
        for name in given
        if (told := share(feature_set.columns.index(name))) >= _ALL_BUT_THE_LABEL
    ]


def _tells_unanswerable(training: LabelledRows, column: int) -> float:
    """For a question's own value: how often it differs one way between an unanswerable question and another."""
    values, is_none = np.nan_to_num(training.matrix[:, column]), training.unanswerable
    own = values[training.starts]
    if (
        is_none is None
        or is_none.sum() < _FEWEST_TO_REFUSE
        or (values != np.repeat(own, training.sizes)).any()
    ):
        return 0.0
    others = np.sort(own[~is_none])
    below = (others.searchsorted(own[is_none], "left") + others.searchsorted(own[is_none], "right")) / 2
    return 0.5 + abs(below.mean() / len(others) - 0.5)


def _told_by(values: Floats, questions: LabelledRows) -> float:
    """How often a right row has the greater value of a pair, or the lesser; or a question's value gives its place."""
    values, rows = np.nan_to_num(values, nan=float(np.nanmin(values, initial=0)) - 1), np.arange(len(values))
    right = np.minimum.reduceat(np.where(questions.labels, rows, len(rows)), questions.starts)
    signs = np.sign(np.repeat(values[right], questions.sizes) - values)[~questions.labels]
    if signs.any():
        return 0.5 + abs(signs.mean()) / 2
    places, codes = right - questions.starts, np.unique(values[right], return_inverse=True)[1]
    if codes.max() > len(codes) / 5 or np.bincount(places).max() > 0.8 * len(places):
        return 0.0
    return sum(np.bincount(places[codes == code]).max() for code in range(codes.max() + 1)) / len(places)


def _constant_column_warnings(matrix: Floats, feature_set: FeatureSet) -> list[str]:
    """Of the built-in templates only a wholly constant one is named, since many have a column for a rare case."""
    if len(matrix) < 2:
        return []
    is_constant = (matrix.min(axis=0) == matrix.max(axis=0)) | np.isnan(np.fmax.reduce(matrix))
    constant = {column for column, same in zip(feature_set.columns, is_constant, strict=True) if same}
    names = []
    for template in feature_set.templates:
        if constant.issuperset(template.columns) and template.name not in _USUALLY_CONSTANT:
            names.append(template.name)
        elif not template.built_in or template.named_by:
            names += [column for column in template.columns if column in constant]
    if not names:
        return []
    shown = ", ".join(names[:_COLUMNS_SHOWN]) + (", …" if names[_COLUMNS_SHOWN:] else "")
    return [
        f"Constant in every training row, so nothing is learnt from: {shown}. Check that it suits these questions"
    ]
