"""How much a data set gives away: by the places of its answers, and to baselines denied the passage or the question."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold

from entityrank.analysis.clues import stems_of
from entityrank.analysis.intervals import mean_interval
from entityrank.candidates.annotation import Passage, Question, annotate
from entityrank.data.example import ENTITY_MARKER, Example
from entityrank.data.ranking import judged
from entityrank.report.elements import Interval
from entityrank.text.arrays import Bools

_BANDS = {"1st": 1, "2nd": 2, "3rd": 3, "4th": 4, "5th to 10th": 10, "later": np.inf}  # each one's last place


class Band(NamedTuple):
    """The share of the answers at some places, and the share that a random candidate would give."""

    place: str
    share: float
    interval: Interval
    chance: float
    answers: int  # at these places
    questions: int  # that have such an order


def place_bias(places: Sequence[int], sizes: Sequence[int], passages: Sequence[str]) -> tuple[Band, ...]:
    """For each question: its answer's place counted from 1, its number of candidates, and its passage."""
    place, size, bands, before = np.array(places), np.array(sizes), [], 0.0
    for name, last in _BANDS.items():
        if (size > before).any():
            inside = (place > before) & (place <= last)
            chance = (size.clip(before, last) - before) / size
            share = float(inside.mean()), mean_interval(inside, passages)
            bands.append(Band(name, *share, float(chance.mean()), int(inside.sum()), len(inside)))
        before = last
    return tuple(bands)


_FOLDS = 5
_WORD_VALUE = 0.3  # a small value is a strong penalty, which rare words need

Words = list[frozenset[int]]  # each candidate's stems
Features = tuple[list[tuple[float, ...]], list[str]]  # numbers for each candidate; contexts for its words


def partial_input_outcomes(examples: Sequence[Example]) -> dict[str, Bools]:
    """Which questions each baseline gets right. Empty if the groups are too few to learn from.

    A baseline is a logistic regression on the candidates, cross-validated by group.
    """
    labels = [
        list(judged(example, passage.candidates))
        for example, (passage, _) in zip(examples, annotate(examples), strict=True)
    ]
    question = np.repeat(np.arange(len(examples)), list(map(len, labels)))
    right = np.array([label for each in labels for label in each], np.bool_)
    groups = np.unique([example.group for example in examples], return_inverse=True)[1][question]
    if len(set(groups)) < 2:
        return {}
    folds = list(GroupKFold(min(_FOLDS, len(set(groups)))).split(right, groups=groups))
    if any(len(set(right[training])) < 2 for training, _ in folds):
        return {}

    def outcomes(view: Callable[[Passage, Question, Words], Features]) -> Bools:
        matrix = DictVectorizer(sort=False).fit_transform(
            row for each in annotate(examples) for row in _rows(view, *each)
        )
        # Ties fall at random, since the candidates' order would tell where the passage mentions them.
        scores = 1e-9 * np.random.default_rng(0).random(len(right))
        for training, scored in folds:
            model = LogisticRegression(solver="liblinear", random_state=0).fit(
                matrix[training], right[training]
            )
            scores[scored] += model.decision_function(matrix[scored])
        best_first = np.lexsort((-scores, question))
        best = best_first[np.unique(question, return_index=True)[1]]
        return np.isin(np.arange(len(examples)), question[best[right[best]]])

    return {"question-only": outcomes(_question_only), "passage-only": outcomes(_passage_only)}


def _rows(
    view: Callable[[Passage, Question, Words], Features], passage: Passage, question: Question
) -> Iterator[dict[str, float]]:
    """Both baselines see the candidates' own words, though never a marker's number."""
    names = [candidate.name for candidate in passage.candidates]
    if not names:
        return
    words = [stems_of(name, passage.tokenized, passage.language) for name in names]
    uses = Counter(stem for stems in words for stem in stems)
    numbers, contexts = view(passage, question, words)
    is_marker = [bool(ENTITY_MARKER.fullmatch(name)) for name in names]
    own = [
        (np.log1p(len(name) * (not marker)), sum(uses[stem] > 1 for stem in stems) / max(len(stems), 1))
        for name, stems, marker in zip(names, words, is_marker, strict=True)
    ]
    values = np.column_stack([own, numbers])
    values = np.column_stack([values - values.mean(axis=0), np.full(len(names), np.log(len(names)))])
    for row, stems, marker in zip(values.tolist(), words, is_marker, strict=True):
        seen = (f"{context} {stem}" for context in ("", *contexts) for stem in sorted(stems) if not marker)
        yield {str(column): value for column, value in enumerate(row)} | dict.fromkeys(seen, _WORD_VALUE)


def _question_only(_: Passage, question: Question, words: Words) -> Features:
    """How much of a candidate the question repeats; and the question's opening, and the blank's neighbours."""
    stems, blank = question.tokens["stem"].tolist(), question.blank
    shares = [len(each.intersection(stems)) / max(len(each), 1) for each in words]
    contexts = [f"opens {stems[:2]}", f"after {stems[blank - 1 : blank]}", f"before {stems[blank + 1 :][:1]}"]
    return [(share, share == 1) for share in shares], contexts


def _passage_only(passage: Passage, _: Question, words: Words) -> Features:
    """How often, how early and how late the passage has a candidate, and its words."""
    stems = passage.tokens["stem"].tolist()
    counts, latest = Counter(stems), {stem: place / len(stems) for place, stem in enumerate(stems)}
    rows: list[tuple[float, ...]] = []
    for number, own in enumerate(words):
        places = passage.mentions["start"][passage.mentions["candidate"] == number] / len(stems)
        found = [stem for stem in own if stem in counts]
        mentions = (np.log1p(len(places)), np.sqrt(places.min(initial=1)), places.max(initial=0))
        rarest = min(found, key=lambda stem: (counts[stem], latest[stem]), default=None)
        rows.append(
            (*mentions, len(found) / max(len(own), 1), np.log1p(counts[rarest]), latest.get(rarest, 0))
        )
    return rows, []
