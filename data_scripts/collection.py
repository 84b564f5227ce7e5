"""Ask questions of all their passages as one collection: collection.py QUESTIONS COUNT.

Retrieval is scored on every question, and answers on a sample of COUNT.
"""

import sys
from random import Random

from entityrank import Document, ask, build_index, read_examples
from entityrank._runtime.hashes import text_hash
from entityrank.analysis.intervals import mean_interval
from entityrank.data.answers import normalize_answer, word_f1


def report(name: str, values: list[float], passages: list[str]) -> None:
    low, high = mean_interval(values, passages)
    print(f"{name}: {sum(values) / len(values):.1%} ({low:.1%} to {high:.1%}) of {len(values):,}")


def main(source: str, count: str) -> None:
    examples = list(read_examples(source))
    index = build_index(
        Document(text_hash(text), text) for text in dict.fromkeys(e.passage for e in examples)
    )
    print(index)
    own = [text_hash(example.passage) for example in examples]
    found = [[hit.passage.file for hit in index.search(example.question, 5)] for example in examples]
    for depth in (1, 5):
        hits = [float(passage in files[:depth]) for passage, files in zip(own, found, strict=True)]
        report(f"Own passage in the first {depth}", hits, own)

    exact, overlap, sample = [], [], Random(0).sample(examples, int(count))
    for example in sample:
        answer = ask(example.question, index, min_probability=0).answer or ""
        exact.append(float(normalize_answer(answer) in map(normalize_answer, example.answers)))
        overlap.append(max(word_f1(answer, gold) for gold in example.answers))
    for name, values in (("Exact match", exact), ("F1", overlap)):
        report(name, values, [example.passage for example in sample])


if __name__ == "__main__":
    main(*sys.argv[1:])
