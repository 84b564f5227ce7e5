"""Score a model that finds its own candidates: found_answers.py MODEL QUESTIONS..."""

import sys

from entityrank import evaluate, load_scorer, read_examples
from entityrank.analysis.intervals import mean_interval


def main(model: str, *sources: str) -> None:
    for source in sources:
        result = evaluate(load_scorer(model), read_examples(source))
        _, passages, ranks, f1, _ = zip(*result.outcomes, strict=True)
        print(f"{model} on {source}: {result.questions:,} questions in {result.seconds:.1f} s")
        for name, values in {
            "accuracy": [rank == 1 for rank in ranks],
            "F1": f1,
            "answer among the candidates": [rank is not None for rank in ranks],
        }.items():
            low, high = mean_interval(values, passages)
            print(f"  {name}: {sum(values) / len(values):.1%} ({low:.1%} to {high:.1%})")


if __name__ == "__main__":
    main(*sys.argv[1:])
