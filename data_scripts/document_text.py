"""How often the text that is read from the dev documents holds a gold answer, and how often retrieval finds it.

python data_scripts/document_text.py DATA
"""

import json
import re
import sys
from functools import cache
from pathlib import Path

from scipy.stats import binomtest

from entityrank import build_index
from entityrank.qa.layout import Layout


def holds(text: str, answers: list[str]) -> bool:
    """Case and white space aside, but not as part of a longer word or number."""
    patterns = (r"\s+".join(map(re.escape, answer.split())) for answer in answers)
    return any(re.search(rf"(?<!\w)(?<!\d[.,]){each}(?!\w|[.,]\d)", text, re.IGNORECASE) for each in patterns)


def main(folder: Path) -> None:
    questions = [json.loads(line) for line in (folder / "questions.jsonl").read_text().splitlines()]
    index_of = cache(lambda file: build_index(folder / "files" / file))
    print(f"{len({index_of(each['file']) for each in questions})} documents were read")
    counts = {"The text": 0, "The five best passages": 0}
    answerable = [each for each in questions if each["answers"]]
    for question in answerable:
        index = index_of(question["file"])
        whole, found = (
            map(index.passage, range(len(index))),
            (hit.passage for hit in index.search(question["question"], 5)),
        )
        for name, passages in zip(counts, (whole, found), strict=True):
            is_held = any(holds(Layout(each).text, question["answers"]) for each in passages)
            counts[name] += is_held
            if not is_held:
                print(f"{name}: no {question['answers'][0]!r} in {question['file']}", file=sys.stderr)
    for name, count in counts.items():
        low, high = binomtest(count, len(answerable)).proportion_ci(method="wilson")
        share = f"{count / len(answerable):.1%} ({low:.1%} to {high:.1%})"
        print(f"{name}: a gold answer for {count} of {len(answerable)}, {share}")


if __name__ == "__main__":
    main(Path(sys.argv[1]) / "documents")
