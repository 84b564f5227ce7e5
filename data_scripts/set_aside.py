"""Copy out the questions that neither a model nor a table trains on: set_aside.py QUESTIONS OUTPUT MODEL TABLE."""

import sys

import pyarrow.parquet as pq

from entityrank import EntityRanker, read_examples, write_examples


def main(questions: str, output: str, model: str, table: str) -> None:
    featurizer = EntityRanker.load(model).model_.featurizer
    set_aside = pq.read_table(table, columns=["group"], filters=[("set_aside", "=", True)])["group"]
    groups = {group for group in set_aside.unique().to_pylist() if not featurizer.has_seen(group)}
    count = write_examples(
        (example for example in read_examples(questions) if example.group in groups), output
    )
    print(f"{count} questions in {len(groups)} groups")


if __name__ == "__main__":
    main(*sys.argv[1:])
