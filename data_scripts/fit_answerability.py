"""Give a phrase model its no-answer score: fit_answerability.py MODEL QUESTIONS DATA/documents OUTPUT FOLDS.json.

It learns from held-out QUESTIONS and from the questions on the dev documents; each also with a text that lacks its
answer. The trees read every column of the model, so a model with more columns needs no change here. FOLDS.json gets
a fit without each sixth of the files, for documents_dev.py. With --studied, the files set aside play no part.
"""

import json
import pickle
import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from data_scripts.documents_dev import QUESTION_FILES, files_set_aside, indexes, read_questions
from entityrank import EntityRanker, Example, read_examples
from entityrank._runtime.workers import in_chunks
from entityrank.data.answers import is_right
from entityrank.qa.ask import PASSAGES, read_for
from entityrank.ranking.abstention import Features, NoAnswer, Odds
from entityrank.ranking.reading import Reading, read_passages

FOLDS = 6
# The regression leaves the other columns to the trees: one that is seldom set would get a wild weight.
LINEAR = r"(?!winner)|winner\.(?:phrase_model|phrase_support|type_fit|transformer)"
BOOSTING = {
    "num_iterations": 120,
    "learning_rate": 0.04,
    "num_leaves": 10,
    "min_data_in_leaf": 60,
    "lambda_l2": 30,
    "feature_fraction": 0.3,
    "max_bin": 31,
}
# Beside a held-out question. Users mostly ask what their documents do answer, and do not write to mislead.
_FOR_DOCUMENT, _FOR_CUT, _FOR_UNANSWERABLE = 5.0, 0.25, 0.3
_SENTENCE = re.compile(r"\S(?:[^\n]*?(?:[a-z)\d]{2}[.?!](?= [A-Z])|(?=\n)|\Z))")


class Lesson(NamedTuple):
    features: Features
    is_stated: bool
    is_right: bool
    weight: float
    file: str = ""

    @classmethod
    def of(
        cls, reading: Reading, answers: Sequence[str], weight: float, file: str = ""
    ) -> Iterator["Lesson"]:
        if reading.features:
            right = is_right(reading.ranking.answer or "", answers)
            yield cls(reading.features | reading.contest, bool(answers), right, weight, file)


def without_answer(example: Example, answers: Sequence[str]) -> Example | None:
    """The text without the sentences and rows that hold an answer, if any did and much is left."""
    wanted = re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, answers))})(?!\w)", re.IGNORECASE)
    text = _SENTENCE.sub(lambda found: "" if wanted.search(found[0]) else found[0], example.passage)
    is_fit = len(text.strip()) > 40 and text != example.passage and not wanted.search(text)
    return replace(example, passage=text, blocks=(), answers=()) if is_fit else None


def held_out_lessons(ranker: EntityRanker, source: str) -> Iterator[Lesson]:
    for batch in in_chunks(read_examples(source), 200):
        cut = list(filter(None, (without_answer(each, each.answers) for each in batch[::3] if each.answers)))
        weights = [1 if each.answers else _FOR_UNANSWERABLE for each in batch] + [3 * _FOR_CUT] * len(cut)
        for example, reading, weight in zip(
            batch + cut, read_passages(ranker, batch + cut), weights, strict=True
        ):
            yield from Lesson.of(reading, example.answers, weight)


def document_lessons(ranker: EntityRanker, folder: Path, left_out: set[str]) -> Iterator[Lesson]:
    index_of = indexes(folder)
    for asked in (each for name in QUESTION_FILES for each in read_questions(folder, name)):
        if asked["kind"] in ("list", "yesno") or (file := asked["file"]) in left_out:
            continue
        for each in read_for(index_of(file), asked["question"], ranker, PASSAGES):
            yield from Lesson.of(each.reading, asked["answers"], _FOR_DOCUMENT, file)
            if asked["answers"] and (cut := without_answer(each.reading.overlap.example, asked["answers"])):
                yield from Lesson.of(read_passages(ranker, [cut])[0], (), _FOR_DOCUMENT * _FOR_CUT, file)


def fitted(lessons: Sequence[Lesson]) -> NoAnswer:
    def odds(own: Sequence[Lesson], label: str) -> Odds:
        features, labels, weights = (
            [getattr(each, name) for each in own] for name in ("features", label, "weight")
        )
        return Odds.fit(features, labels, weights, linear=LINEAR, boosting=BOOSTING)

    stated = [each for each in lessons if each.is_stated]
    return NoAnswer(odds(lessons, "is_stated"), len(lessons), odds(stated, "is_right"))


def main(model: str, source: str, folder: str, output: str, folds: str, *flags: str) -> None:
    ranker, kept = EntityRanker.load(model), Path(f"{model}.lessons")
    ranker.model_ = replace(ranker.model_, no_answer=None)
    if not kept.exists():  # the slow part, which need not be done again after a break
        kept.write_bytes(pickle.dumps(list(map(tuple, held_out_lessons(ranker, source)))))
    left_out = files_set_aside(Path(folder)) if "--studied" in flags else set()
    lessons = [
        *map(Lesson._make, pickle.loads(kept.read_bytes())),
        *document_lessons(ranker, Path(folder), left_out),
    ]
    files = sorted({each.file for each in lessons} - {""})
    records = [
        {"files": own, "no_answer": fitted([each for each in lessons if each.file not in own]).to_record()}
        for own in (files[fold::FOLDS] for fold in range(FOLDS))
    ]
    Path(folds).write_text(json.dumps(records))
    replace(ranker.model_, no_answer=fitted(lessons)).write(output)


if __name__ == "__main__":
    main(*sys.argv[1:])
