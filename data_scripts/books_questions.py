"""Make the questions that the model `books` is trained and scored on.

python data_scripts/books_questions.py DATA_FOLDER PART -o FILE

lambada-train      seven in ten of LAMBADA's development passages, which train the model and guide every choice
lambada-held-out   the other three, for the final figure
any-word           a sample of any-word questions from the training books
any-word-valid     a sample from the validation books
"""

import argparse
from collections.abc import Iterable
from itertools import groupby
from pathlib import Path

from entityrank import Example, make_cloze, read_documents, read_examples, write_examples

HELD_OUT_LINES = (0, 1, 2)  # of each ten
ONE_SENTENCE_IN = 15  # passages have twenty, so they still cover the books


def questions(folder: Path, part: str) -> Iterable[Example]:
    if part.startswith("lambada"):
        lines = enumerate(read_examples(folder / "lambada" / "valid.txt.xz"))
        return (each for n, each in lines if (n % 10 in HELD_OUT_LINES) == (part == "lambada-held-out"))
    books = folder / "cbt" / ("books-train.tar.xz" if part == "any-word" else "cbt_valid.txt.gz")
    by_sentence = groupby(make_cloze(read_documents(books), style="any-word"), lambda each: each.passage)
    return (each for n, (_, asked) in enumerate(by_sentence) if n % ONE_SENTENCE_IN == 0 for each in asked)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder that holds cbt/ and lambada/")
    parser.add_argument("part", choices=["lambada-train", "lambada-held-out", "any-word", "any-word-valid"])
    parser.add_argument("-o", "--output", type=Path, required=True)
    arguments = parser.parse_args()
    count = write_examples(questions(arguments.data, arguments.part), arguments.output)
    print(f"Wrote {count:,} questions to {arguments.output}")


if __name__ == "__main__":
    main()
