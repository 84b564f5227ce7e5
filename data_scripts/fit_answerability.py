"""Give a phrase model its no-answer score: fit_answerability.py MODEL QUESTIONS DATA/documents OUTPUT.

It learns from held-out QUESTIONS, as `calibrate` does, and with as much weight from the questions on the dev
documents. The figures that it prints are cross-validated: each file is scored by a fit that left that file out.
"""

import re
import sys
from dataclasses import replace
from math import inf
from pathlib import Path
from typing import NamedTuple

from scipy.special import expit

from data_scripts.documents_dev import Outcome, indexes, read_questions, report
from entityrank import EntityRanker, ask, read_examples
from entityrank.qa.ask import PASSAGES, read_for
from entityrank.qa.calibrate import OWN, read_pairings
from entityrank.qa.tally import is_right
from entityrank.ranking.abstention import Features, NoAnswer

# A column that is seldom set would get a wild weight.
_STEADY = re.compile(r"(?!winner)|winner\.(?:phrase_model|transformer)")


class Lesson(NamedTuple):
    features: Features
    is_held: bool
    weight: float
    file: str = ""


def fitted(lessons: list[Lesson]) -> NoAnswer:
    features, held, weights, _ = zip(*lessons, strict=True)
    kept = [{name: value for name, value in each.items() if _STEADY.match(name)} for each in features]
    return NoAnswer.fit(kept, held, weights, len(lessons))


def main(model: str, source: str, folder: str, output: str) -> None:
    ranker, examples = EntityRanker.load(model), list(read_examples(source))
    # An earlier score may have seen the documents, and would leak into the shares below.
    ranker.model_ = replace(ranker.model_, no_answer=None)
    # Users mostly ask what their documents do answer, so the passages that lack it weigh little.
    lessons = [
        Lesson(each.reading.features, each.rank is not None, 1 if each.kind == OWN else 0.2)
        for each in read_pairings(ranker, examples)
        if each.reading.features
    ]
    questions, index_of, outcomes = read_questions(Path(folder)), indexes(Path(folder)), list[Outcome]()
    weight = sum(each.weight for each in lessons) / len(questions)
    for asked in questions:
        index, golds = index_of(asked["file"]), asked["answers"]
        answers = ask(asked["question"], index, model=ranker, min_probability=0)
        outcome = asked | {"right": is_right(answers.answer or "", golds), "share": answers.probability or 0}
        for each in read_for(index, asked["question"], ranker, PASSAGES):
            if features := each.reading.features:
                is_held = any(is_right(found.name, golds) for found in each.reading.ranking.candidates)
                lessons.append(Lesson(features, is_held, weight, asked["file"]))
                outcome["features"] = features
        outcomes.append(outcome)
    without = {
        file: fitted([e for e in lessons if e.file != file]) for file in {q["file"] for q in questions}
    }
    for outcome in outcomes:
        log_odds = without[outcome["file"]].log_odds(outcome["features"]) if "features" in outcome else -inf
        outcome["probability"] = expit(log_odds) * outcome["share"]
    report(outcomes)
    replace(ranker.model_, no_answer=fitted(lessons)).write(output)


if __name__ == "__main__":
    main(*sys.argv[1:])
