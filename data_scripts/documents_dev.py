"""Score `ask` on questions about real files, each put to its own file; and some to the whole folder.

    documents_dev.py DATA/documents [--model MODEL] [--folds FILE] [--questions own-words|plain] [--final] [--misses]

A third of the files are set aside, and only --final asks about them. The no-answer score of a shipped model has seen
all these questions, so give --folds, from fit_answerability.py: each file is then scored by a fit that left it out.
Intervals resample files.
"""

import argparse
import json
import time
from collections.abc import Callable, Iterable, Sequence
from copy import copy
from dataclasses import replace
from functools import cache
from pathlib import Path
from random import Random
from typing import Any

from entityrank import ask, build_index, load_scorer
from entityrank.analysis.intervals import mean_interval
from entityrank.data.answers import is_right
from entityrank.qa.index import Index
from entityrank.ranking.abstention import NoAnswer, Status

QUESTION_FILES = {"own-words": "questions-own-words.jsonl", "plain": "questions.jsonl"}

Outcome = dict[str, Any]


def read_questions(folder: Path, name: str = "plain") -> list[Outcome]:
    return [json.loads(line) for line in (folder / QUESTION_FILES[name]).read_text("utf-8").splitlines()]


def files_set_aside(folder: Path) -> set[str]:
    files = sorted({each["file"] for each in read_questions(folder, "own-words")})
    return set(Random(0).sample(files, len(files) // 3))


def indexes(folder: Path) -> Callable[[str], Index]:
    """The function from a file to its index. Without a file, the index is of the whole folder."""
    return cache(lambda file: build_index(folder / "files" / file))


def models_by_file(model: Any, folds: Path | None) -> Callable[[str], Any]:
    """The function from a file to the model, with a no-answer score that did not see that file."""
    if folds is None:
        return lambda file: model
    by_file: dict[str, Any] = {}
    for fold in json.loads(folds.read_text()):
        without = copy(model)
        without.model_ = replace(model.model_, no_answer=NoAnswer.from_record(fold["no_answer"]))
        by_file |= dict.fromkeys(fold["files"], without)
    return by_file.__getitem__


def outcome_of(asked: Outcome, index: Index, model: Any) -> Outcome:
    """An absent result has no best guess."""
    started = time.process_time()
    answers = ask(asked["question"], index, model=model, compiled=True)
    seconds, guess = time.process_time() - started, answers.answer or answers.guess or ""
    right = bool(guess) and is_right(guess, asked["answers"], asked.get("kind") == "list")
    found = {name: getattr(answers, name) for name in ("status", "evidence", "note")}
    found |= {"probability": answers.probability or 0, "source": answers.file}
    return asked | found | {"guess": guess, "right": right, "seconds": seconds}


def print_share(title: str, outcomes: Iterable[Outcome], counts: Callable[[Outcome], bool]) -> None:
    if pairs := [(counts(each), each["file"]) for each in outcomes]:
        values, files = zip(*pairs, strict=True)
        low, high = mean_interval(values, files)
        print(
            f"  {title}: {sum(values)} of {len(values)}, {sum(values) / len(values):.1%} ({low:.1%} to {high:.1%})"
        )


def report(title: str, outcomes: Sequence[Outcome]) -> None:
    """Lists and yes-or-no questions are counted apart."""

    def is_sure(each: Outcome) -> bool:
        return each["status"] == Status.SURE

    def is_absent(each: Outcome) -> bool:
        return each["status"] == Status.ABSENT

    def right(each: Outcome) -> bool:
        return each["right"]

    lists, yes_or_no = ([each for each in outcomes if each.get("kind") == kind] for kind in ("list", "yesno"))
    rest = [each for each in outcomes if each.get("kind") not in ("list", "yesno")]
    answerable, unanswerable = (
        [each for each in rest if bool(each["answers"]) == has] for has in (True, False)
    )
    print(title)
    print_share("Sure answers that are right", filter(is_sure, rest), right)
    print_share(
        "Answerable, and answered rightly as sure", answerable, lambda each: is_sure(each) and right(each)
    )
    print_share("Best guess right", answerable, right)
    print_share("Absent, yet answered as sure", unanswerable, is_sure)
    print_share("Absent, and said to be", unanswerable, is_absent)
    print_share("Answerable, yet said to be absent", answerable, is_absent)
    print_share("Whole lists", lists, right)
    print_share("Sure lists that are whole", filter(is_sure, lists), right)
    print_share("Yes or no, with evidence", yes_or_no, lambda each: bool(each["evidence"]))
    print(f"  CPU time a question: {1000 * sum(each['seconds'] for each in outcomes) / len(outcomes):.0f} ms")


def print_misses(outcomes: Iterable[Outcome]) -> None:
    for each in outcomes:
        if (
            not each["right"]
            and each.get("kind") != "yesno"
            and (each["answers"] or each["status"] == Status.SURE)
        ):
            print(
                "{status} {probability:.0%}: {question} {answers} -> {guess!r} {evidence!s:.120}".format(
                    **each
                )
            )


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--model", type=load_scorer, default="wh")
    parser.add_argument("--folds", type=Path)
    parser.add_argument("--questions", choices=QUESTION_FILES, default="own-words")
    for flag in ("--final", "--misses"):
        parser.add_argument(flag, action="store_true")
    options = parser.parse_args()
    index_of, model_for = indexes(options.folder), models_by_file(options.model, options.folds)
    aside = files_set_aside(options.folder)
    questions = [
        q
        for q in read_questions(options.folder, options.questions)
        if options.final or q["file"] not in aside
    ]
    ask(
        "Who left?", text=f"Ann Lee left at {time.time()}.", model=options.model, compiled=True
    )  # loading is not timed
    own = [outcome_of(each, index_of(each["file"]), model_for(each["file"])) for each in questions]
    together = [
        outcome_of(each, index_of(""), model_for(each["file"]))
        for each in questions
        if each.get("whole_folder")
    ]
    if options.misses:
        print_misses(each for each in own + together if each["file"] not in aside)
    for title, outcomes in (("Each to its own file", own), ("To the whole folder", together)):
        parts = {"the files studied": [each for each in outcomes if each["file"] not in aside]}
        if options.final:
            parts |= {
                "the files set aside": [each for each in outcomes if each["file"] in aside],
                "all": outcomes,
            }
        for name, part in parts.items() if outcomes else ():
            report(f"{title}: {name}", part)


if __name__ == "__main__":
    main()
