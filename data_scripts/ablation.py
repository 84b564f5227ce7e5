"""Ablate Chen's templates on the official CNN dev questions, as a Markdown table beside the paper's.

python data_scripts/ablation.py DATA_FOLDER TABLE [--questions N] [--seeds N]

`chen2016.sh DATA WORK ablate` makes the table and runs this.
"""

import argparse
from pathlib import Path

from entityrank import EntityRanker, ablate, read_examples

# Chen, Bolton and Manning (2016): accuracy on CNN dev with every template, and without each.
PAPER_FULL = 67.1
PAPER_WITHOUT = {
    "ngram": 60.5,
    "frequency": 63.7,
    "word_distance": 65.4,
    "dependency": 65.6,
    "position": 65.9,
    "cooccurrence": 66.0,
    "in_question": 67.0,
    "in_passage": 67.1,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds cnn/")
    parser.add_argument("table", type=Path)
    parser.add_argument("--questions", type=int, default=12_000, help="how many to train on")
    parser.add_argument("--seeds", type=int, default=5)
    arguments = parser.parse_args()
    result = ablate(
        arguments.table,
        valid=read_examples(arguments.data / "cnn" / "dev-questions.tgz"),
        ranker=EntityRanker(n_estimators=150, num_leaves=31, learning_rate=0.1),
        alone=False,
        train_limit=arguments.questions,
        seeds=arguments.seeds,
    )

    print(f"Trained on {result.training_questions:,} questions, scored on {result.questions:,}.\n")
    print("| Without | Paper | Paper's change | Here | Change | Least and greatest of the seeds | p |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    full, low, high = (f"{100 * each:.1f}" for each in (result.full, *result.full_interval))
    print(f"| nothing | {PAPER_FULL} | | {full} ({low} to {high}) | | | |")
    worths = {each.name: each for each in result.templates}
    for name, paper in PAPER_WITHOUT.items():
        here = worths[name]
        changes = (here.change, *here.change_interval, min(here.change_by_seed), max(here.change_by_seed))
        change, low, high, least, greatest = (f"{100 * each:+z.1f}" for each in changes)
        print(
            f"| `{name}` | {paper} | {paper - PAPER_FULL:+z.1f} | {100 * here.without:.1f} "
            f"| {change} ({low} to {high}) | {least}, {greatest} | {here.p_value:.3f} |"
        )


if __name__ == "__main__":
    main()
