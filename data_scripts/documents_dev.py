"""Score `ask` on questions about real files, and give each miss its cause.

    documents_dev.py DATA/documents [--model MODEL] [--passages N] [--together] [--misses]
        [--save FILE] [--against FILE]

An answer is right if it is a gold answer plus at most four words. Each question is put to its own file, or with
--together to the whole folder. --save keeps the outcomes, for a later run's paired test --against them.
"""

import argparse
import json
import time
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from entityrank import ask, build_index, load_scorer
from entityrank.analysis.intervals import mean_interval, paired_difference
from entityrank.qa.ask import MIN_PROBABILITY, PASSAGES, read_for
from entityrank.qa.index import Index
from entityrank.qa.layout import Layout
from entityrank.qa.tally import is_right, plain_words

CAUSES = ("reading", "retrieval", "not a candidate", "ranking", "threshold")

Outcome = dict[str, Any]


def read_questions(folder: Path) -> list[Outcome]:
    return [json.loads(line) for line in (folder / "questions.jsonl").read_text("utf-8").splitlines()]


def indexes(folder: Path, together: bool = False) -> Callable[[str], Index]:
    built = cache(build_index)
    return lambda file: built(folder / "files" / ("" if together else file))


def _cause(asked: Outcome, index: Index, model: Any, passages: int) -> str:
    """Why the best guess is wrong."""

    def holds(text: str) -> bool:
        return any(plain_words(gold) in plain_words(text) for gold in asked["answers"])

    read = read_for(index, asked["question"], model, passages)
    if any(is_right(c.name, asked["answers"]) for each in read for c in each.reading.ranking.candidates):
        return "ranking"
    if any(holds(each.text.text) for each in read):
        return "not a candidate"
    return "retrieval" if any(holds(Layout(index.passage(n)).text) for n in range(len(index))) else "reading"


def outcome_of(asked: Outcome, index: Index, model: Any, passages: int = PASSAGES) -> Outcome:
    started = time.process_time()
    answers = ask(asked["question"], index, model=model, passages=passages, min_probability=0)
    seconds, guess = time.process_time() - started, answers.answer or ""
    right = is_right(guess, asked["answers"])
    found = {"guess": guess, "probability": answers.probability or 0, "evidence": answers.evidence}
    return asked | found | {"right": right, "seconds": seconds}


def _share(values: Sequence[float], files: Sequence[str]) -> str:
    low, high = mean_interval(values, files)
    return f"{sum(values):.0f} of {len(values)}, {sum(values) / max(len(values), 1):.1%} ({low:.1%} to {high:.1%})"


def report(outcomes: Sequence[Outcome], threshold: float = MIN_PROBABILITY) -> None:
    """The intervals resample files."""
    answerable = [each for each in outcomes if each["answers"]]
    given = [each for each in outcomes if each["probability"] >= threshold]
    files = [each["file"] for each in answerable]
    print(
        "Answered rightly:", _share([e["right"] and e["probability"] >= threshold for e in answerable], files)
    )
    print("Answers given that are right:", _share([e["right"] for e in given], [e["file"] for e in given]))
    print("Best guess right:", _share([each["right"] for each in answerable], files))
    print(
        "Unanswerable, yet answered:",
        sum(not e["answers"] for e in given),
        "of",
        len(outcomes) - len(answerable),
    )
    for field in ("kind", "genre"):
        right, asked = (
            Counter(e[field] for e in answerable if e["right"]),
            Counter(e[field] for e in answerable),
        )
        print(
            f"Best guess right, by {field}:",
            ", ".join(f"{name} {right[name]}/{n}" for name, n in asked.items()),
        )
    for least in (0.05, 0.1, 0.15, 0.2, 0.3, 0.5, 0.7):
        verdicts = [each["right"] for each in outcomes if each["probability"] >= least]
        print(f"  At {least}: {sum(verdicts)} right, {len(verdicts) - sum(verdicts)} wrong")


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--model", type=load_scorer)
    parser.add_argument("--passages", type=int, default=PASSAGES)
    for flag in ("--together", "--misses"):
        parser.add_argument(flag, action="store_true")
    for option in ("--save", "--against"):
        parser.add_argument(option, type=Path)
    options = parser.parse_args()
    index_of, outcomes = indexes(options.folder, options.together), []
    for question in ("Who left?", "___ left."):  # loading is not timed
        ask(question, text=f"Ann Lee left at {time.time()}.", model=options.model)
    for asked in read_questions(options.folder):
        index = index_of(asked["file"])
        outcomes.append(each := outcome_of(asked, index, options.model, options.passages))
        if each["answers"] and not each["right"]:
            each["cause"] = _cause(asked, index, options.model, options.passages)
        elif each["answers"] and each["probability"] < MIN_PROBABILITY:
            each["cause"] = "threshold"
        if options.misses and "cause" in each:
            print(
                "{cause}: {question} {answers[0]!r} -> {guess!r} ({probability:.0%}) {evidence!s:.150}".format(
                    **each
                )
            )
    report(outcomes)
    causes = Counter(each.get("cause") for each in outcomes)
    print("Misses:", ", ".join(f"{cause} {causes[cause]}" for cause in CAUSES))
    print(f"CPU time a question: {1000 * sum(each['seconds'] for each in outcomes) / len(outcomes):.0f} ms")
    if options.against:
        both = zip(outcomes, json.loads(options.against.read_text()), strict=True)
        pairs = [(new["right"], old["right"], new["file"]) for new, old in both if new["answers"]]
        gain, (low, high), _ = paired_difference(*zip(*pairs, strict=True))
        print(f"Paired gain in best guesses: {gain:+.1%} ({low:+.1%} to {high:+.1%})")
    if options.save:
        options.save.write_text(json.dumps(outcomes))


if __name__ == "__main__":
    main()
