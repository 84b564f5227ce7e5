"""Accuracy and CPU time against a pretrained reader in int8, on one core and with no cached parse or reading.

    against_transformer.py DATA/documents [MODEL...]

The peer reads BM25's best five passages, and answers if its best span beats giving no answer. Files are indexed and
models loaded beforehand.
"""

import os
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from data_scripts.documents_dev import indexes, read_questions
from entityrank import Example, Index, ask, load_scorer
from entityrank.analysis.intervals import mean_interval, paired_difference
from entityrank.data.answers import is_right
from entityrank.qa.ask import PASSAGES
from entityrank.qa.layout import Layout
from entityrank.ranking.scorer import Scorer

Guess = tuple[str, bool]  # the best, and whether it is given as the answer
_PEER = "BM25 and the reader"


def peer_guess(reader: Scorer, question: str, index: Index) -> Guess:
    passages = [Example(Layout(hit.passage).text, question) for hit in index.search(question, PASSAGES)]
    found = [(each.scores[0], each.answer or "") for each in reader.rank_batch(passages) if each.candidates]
    score, guess = max(found, default=(0, ""))
    return guess, score > 0


def own_guess(model: Scorer | None, question: str, index: Index) -> Guess:
    answers = ask(question, index, model=model, compiled=True)
    return next((each.candidate for each in answers.ranking), ""), answers.answer is not None


def _percent(values: np.ndarray, files: np.ndarray) -> str:
    low, high = mean_interval(values.tolist(), files.tolist())
    return f"{values.sum()} of {len(values)}, {values.mean():.1%} ({low:.1%} to {high:.1%})"


def main(folder: str, *models: str) -> None:
    """The systems take each question in turn, so that all meet the same load. Intervals resample files."""
    systems: dict[str, Callable[[str, Index], Guess]] = {
        _PEER: partial(peer_guess, load_scorer("transformer")),
        "ask": partial(own_guess, None),
        **{model: partial(own_guess, load_scorer(model)) for model in models},
    }
    questions, index_of = read_questions(Path(folder)), indexes(Path(folder))
    for system in systems.values():
        for question in ("Who signed it?", "___ signed it.", "How much was paid?"):
            system(question, index_of(questions[0]["file"]))
    right, given = np.zeros((2, len(systems), len(questions)), bool)
    seconds = np.zeros(right.shape)
    for column, asked in enumerate(questions):
        index = index_of(asked["file"])
        for row, system in enumerate(systems.values()):
            started = time.process_time()
            guess, given[row, column] = system(asked["question"], index)
            seconds[row, column], right[row, column] = (
                time.process_time() - started,
                is_right(guess, asked["answers"]),
            )
    files, has_answer = (
        np.array([q["file"] for q in questions]),
        np.array([bool(q["answers"]) for q in questions]),
    )
    answered = right & given
    for row, name in enumerate(systems):
        share = seconds[row].sum() / seconds[0].sum()
        print(f"{name}: {1000 * seconds[row].mean():.0f} CPU ms a question, {share:.3f} of the peer's")
        print("  Answered rightly:", _percent(answered[row, has_answer], files[has_answer]))
        gain, (low, high), _ = paired_difference(
            answered[row, has_answer], answered[0, has_answer], files[has_answer].tolist()
        )
        print(f"  The same, less the peer's: {gain:+.1%} ({low:+.1%} to {high:+.1%})")
        print("  Answers given that are right:", _percent(right[row, given[row]], files[given[row]]))
        print("  Best guess right:", _percent(right[row, has_answer], files[has_answer]))


if __name__ == "__main__":
    os.environ["ENTITYRANK_CACHE_MB"] = "0"
    main(*sys.argv[1:])
