"""What `adapt` gains on the dev documents: adapting.py DATA/documents.

Each of six parts of the questions in turn is learnt from, and the others are scored. Gains in best guesses are paired
with `wh`, and given apart for files that the part did and did not ask about. Intervals resample files.
"""

import sys
from collections import defaultdict
from pathlib import Path

from data_scripts.documents_dev import indexes, outcome_of, read_questions
from entityrank import adapt, build_index, load_scorer
from entityrank.analysis.intervals import paired_difference

PARTS = 6


def main(folder: str) -> None:
    questions = [each for each in read_questions(Path(folder)) if each["answers"]]
    index_of, whole, before = indexes(Path(folder)), build_index(Path(folder, "files")), load_scorer("wh")
    right = [outcome_of(each, index_of(each["file"]), before)["right"] for each in questions]
    files = list(dict.fromkeys(each["file"] for each in questions))
    pairs = defaultdict(list)
    for part in range(PARTS):
        # Every second question on every third file.
        taught = [
            each
            for n, each in enumerate(questions)
            if (files.index(each["file"]) % 3, n % 2) == divmod(part, 2)
        ]
        adapted, seen = adapt(taught, whole, model=before), {each["file"] for each in taught}
        for each, was_right in zip(questions, right, strict=True):
            kind = "The same files" if each["file"] in seen else "Other files"
            pair = outcome_of(each, index_of(each["file"]), adapted)["right"], was_right, each["file"]
            pairs["The questions learnt from" if each in taught else kind].append(pair)
    print(f"Each model learnt from about {len(questions) / PARTS:.0f} questions")
    for kind, outcomes in pairs.items():
        gain, (low, high), _ = paired_difference(*zip(*outcomes, strict=True))
        print(f"{kind} ({len(outcomes):,} answers): {gain:+.1%} ({low:+.1%} to {high:+.1%})")


if __name__ == "__main__":
    main(*sys.argv[1:])
