"""Part questions by whether a model was fitted on their group: set_aside.py QUESTIONS MODEL UNSEEN [SEEN]."""

import sys

from entityrank import EntityRanker, read_examples, write_examples


def main(questions: str, model: str, *outputs: str) -> None:
    featurizer = EntityRanker.load(model).model_.featurizer
    for output, seen in zip(outputs, (False, True), strict=False):
        chosen = (
            example
            for example in read_examples(questions)
            if featurizer.seen.has_group(example.group) == seen
        )
        print(f"Wrote {write_examples(chosen, output):,} questions to {output}")


if __name__ == "__main__":
    main(*sys.argv[1:])
