"""Accuracy and CPU time against the strong peer of benchmarks/peers.py, on one core and with nothing cached.

    against_transformer.py DATA/documents [MODEL=FOLDS.json...]

The questions are the span, table and unanswerable ones in the asker's own words, each put to its own file. FOLDS.json
is from fit_answerability.py, so that a model's no-answer score has not seen the file that it is asked about. The peer
is sure if its span beats giving no answer. Files are indexed and models loaded beforehand.
"""

import os
import sys
import time
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.peers import StrongPeer
from data_scripts.documents_dev import Outcome, indexes, models_by_file, print_share, read_questions
from entityrank import ask, load_scorer
from entityrank.analysis.intervals import paired_difference
from entityrank.data.answers import is_right

System = Callable[
    [str, str], tuple[str, bool]
]  # from a question and a file: the best guess, and whether it is sure

_WARM_UP = "Who wrote it?", "How much was paid?", "What does it say about the year?"


def systems(folder: Path, models: tuple[str, ...]) -> dict[str, System]:
    peer, index_of = StrongPeer(), indexes(folder)
    pieces_of = cache(lambda file: peer.indexed(index_of(file)))

    def by_peer(question: str, file: str) -> tuple[str, bool]:
        guess, lead = peer.guess(question, pieces_of(file))
        return guess, lead > 0

    def by_model(model_for: Callable[[str], Any], question: str, file: str) -> tuple[str, bool]:
        answers = ask(question, index_of(file), model=model_for(file), compiled=True)
        return answers.answer or answers.guess or "", answers.answer is not None

    for asked in read_questions(folder, "own-words"):
        pieces_of(asked["file"])
    return {"The strong peer": by_peer} | {
        name: partial(by_model, models_by_file(load_scorer(name), Path(folds) if folds else None))
        for name, _, folds in (each.partition("=") for each in models)
    }


def outcome_of(system: System, asked: Outcome) -> Outcome:
    started = time.process_time()
    guess, is_sure = system(asked["question"], asked["file"])
    seconds, right = time.process_time() - started, bool(guess) and is_right(guess, asked["answers"])
    return asked | {"seconds": seconds, "right": right, "sure": is_sure, "sure and right": is_sure and right}


def report(name: str, own: list[Outcome], peers: list[Outcome]) -> None:
    seconds, peer_seconds = (np.mean([each["seconds"] for each in outcomes]) for outcomes in (own, peers))
    print(f"{name}: {1000 * seconds:.0f} CPU ms a question, {seconds / peer_seconds:.3f} of the peer's")
    print_share(
        "Sure answers that are right", (each for each in own if each["sure"]), lambda each: each["right"]
    )
    print_share(
        "Absent, yet answered as sure", (each for each in own if not each["answers"]), lambda e: e["sure"]
    )
    answerable = [each for each in own if each["answers"]]
    for title, key in (
        ("Answerable, and answered rightly as sure", "sure and right"),
        ("Best guess right", "right"),
    ):
        print_share(title, answerable, lambda each, key=key: each[key])  # type: ignore[misc]
        if own is not peers:
            ours, theirs = (
                np.array([each[key] for each in side if each["answers"]]) for side in (own, peers)
            )
            gain, (low, high), _ = paired_difference(ours, theirs, [each["file"] for each in answerable])
            print(f"    less the peer's: {gain:+.1%} ({low:+.1%} to {high:+.1%})")


def main(folder: str, *models: str) -> None:
    """The systems take each question in turn, so that all meet the same load. Intervals resample files."""
    questions = [q for q in read_questions(Path(folder), "own-words") if q["kind"] not in ("list", "yesno")]
    named = systems(Path(folder), models)
    for system in named.values():
        for question in _WARM_UP:
            system(question, questions[-1]["file"])
    with threadpool_limits(1):
        rows = [[outcome_of(system, asked) for system in named.values()] for asked in questions]
    outcomes = list(map(list, zip(*rows, strict=True)))
    for name, own in zip(named, outcomes, strict=True):
        report(name, own, outcomes[0])


if __name__ == "__main__":
    os.environ["ENTITYRANK_CACHE_MB"] = "0"
    main(*sys.argv[1:])
