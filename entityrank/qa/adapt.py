"""Tune a phrase model on a user's own answered questions."""

import tempfile
from collections.abc import Iterator
from copy import copy
from dataclasses import replace
from pathlib import Path
from typing import Any

from entityrank._runtime.progress import log, track
from entityrank.data.example import Example
from entityrank.errors import InputError
from entityrank.features.chunks import Spool
from entityrank.features.cross_fitting import tune_featurizer
from entityrank.qa.ask import PASSAGES, opened_index, read_for, reads_joined
from entityrank.qa.file_names import Files
from entityrank.qa.index import Index
from entityrank.qa.indexer import Sources, flattened, index_of
from entityrank.qa.question_lists import Asked, read_question_list
from entityrank.qa.tally import is_right, plain_words
from entityrank.ranking.load import load_scorer
from entityrank.ranking.ranker import EntityRanker
from entityrank.ranking.scorer import Scorer

FEWEST_QUESTIONS = 5


def adapt(
    questions: Any,
    *documents: Sources | Index,
    model: str | Path | Scorer = "wh",
    format: str | None = None,
    seed: int = 0,
) -> EntityRanker:
    """Let a model's first stage learn from your answered questions. Its trees and no-answer score stay.

    Parameters
    ----------
    questions : path, or iterable of mappings
        A table with `question` and `answers`, and optionally `file`, as for `batch`.
    *documents : paths, Documents, or one Index
    model : str, path or scorer
        `wh`, `wh-transformer`, or a model adapted from one of them.
    format : str, optional
        As for `build_index`.
    seed : int

    Returns
    -------
    EntityRanker
        A copy, for the `model` of `ask`, `batch` and `serve`.
    """
    ranker = load_scorer(model) if isinstance(model, str | Path) else model
    if not (isinstance(ranker, EntityRanker) and reads_joined(ranker)):
        raise InputError(
            "only wh, wh-transformer and models like them can be adapted; others need extract --tune"
        )
    answered = [each for each in read_question_list(questions) if each.answers]
    index = opened_index(list(flattened(documents)), format, lambda error: log.warning("%s", error))
    examples = list(_lessons(ranker, answered, index, Files(index, questions)))
    usable = (
        f"{len(examples):,} of the {len(answered):,} questions with `answers` have one among their candidates"
    )
    if len(examples) < FEWEST_QUESTIONS:
        raise InputError(
            f"{usable}, and {FEWEST_QUESTIONS} are needed; give answers in the documents' own words"
        )
    log.info(usable)
    with tempfile.TemporaryDirectory(prefix="entityrank-") as scratch:
        spool = Spool(examples, Path(scratch))
        tuned = tune_featurizer(ranker.model_.featurizer, spool, Path(scratch), seed=seed, jobs=1, folds=0)
    adapted = copy(ranker)
    adapted.model_ = replace(ranker.model_, featurizer=tuned)
    return adapted


def _lessons(ranker: EntityRanker, answered: list[Asked], index: Index, files: Files) -> Iterator[Example]:
    """Each question with the text that `ask` would read, and the candidates that come closest to its answers."""
    for asked, problem in map(files.placed, track(answered, "Reading passages", len(answered))):
        if problem:
            continue
        own = index_of(map(index.passage, files.passages[asked.file])) if asked.file else index
        for read in read_for(own, asked.question, ranker, PASSAGES):
            right = [c.name for c in read.reading.ranking.candidates if is_right(c.name, asked.answers or ())]
            exact = [name for name in right if plain_words(name) in map(plain_words, asked.answers or ())]
            if right:
                yield Example(read.text.text, asked.question, answers=tuple(exact or [min(right, key=len)]))
