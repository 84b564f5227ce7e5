"""Ablate Chen's templates on the official CNN dev questions, as a Markdown table beside the paper's.

python data_scripts/ablation.py DATA_FOLDER [--questions N]
"""

import argparse
import tempfile
from pathlib import Path

from entityrank import EntityRanker, ablate, extract, make_cloze, read_documents, read_examples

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


def with_interval(value: float | None, interval: tuple[float, float] | None, sign: str = "") -> str:
    assert value is not None and interval is not None
    middle, low, high = (f"{100 * each:{sign}z.1f}" for each in (value, *interval))
    return f"{middle} ({low} to {high})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds cnn/")
    parser.add_argument("--questions", type=int, default=12_000, help="how many to make for training")
    arguments = parser.parse_args()
    stories = read_documents(*sorted((arguments.data / "cnn").glob("stories-train-*.tar.xz")))
    dev = read_examples(arguments.data / "cnn" / "dev-questions.tgz")
    with tempfile.TemporaryDirectory() as scratch:
        table = Path(scratch) / "table"
        extract(make_cloze(stories, anonymize=True, limit=arguments.questions), table, features="chen2016")
        result = ablate(table, valid=dev, ranker=EntityRanker(n_estimators=300, num_leaves=31))

    print(f"Trained on {result.training_questions:,} questions, scored on {result.questions:,}.\n")
    print("| Without | Paper | Paper's change | Here | Change | Alone |\n|---|--:|--:|--:|--:|--:|")
    print(f"| nothing | {PAPER_FULL} | | {with_interval(result.full, result.full_interval)} | | |")
    worths = {each.name: each for each in result.templates}
    for name, paper in PAPER_WITHOUT.items():
        here = worths[name]
        print(
            f"| `{name}` | {paper} | {paper - PAPER_FULL:+z.1f} | {100 * here.without:.1f} "
            f"| {with_interval(here.change, here.change_interval, '+')} "
            f"| {with_interval(here.alone, here.alone_interval)} |"
        )


if __name__ == "__main__":
    main()
