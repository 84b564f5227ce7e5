"""Copy out the questions whose groups a feature table set aside: set_aside.py TABLE QUESTIONS OUTPUT."""

import sys

import pyarrow.parquet as pq

from entityrank import read_examples, write_examples


def main(table: str, questions: str, output: str) -> None:
    groups = set(
        pq.read_table(table, columns=["group"], filters=[("set_aside", "=", True)])["group"].to_pylist()
    )
    count = write_examples(
        (example for example in read_examples(questions) if example.group in groups), output
    )
    print(f"{count} questions in {len(groups)} groups")


if __name__ == "__main__":
    main(*sys.argv[1:])
