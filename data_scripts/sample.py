"""Draw a seeded sample of questions: sample.py QUESTIONS COUNT OUTPUT."""

import sys
from random import Random

from entityrank import read_examples, write_examples


def main(source: str, count: str, output: str) -> None:
    examples = list(read_examples(source))
    chosen = sorted(Random(0).sample(range(len(examples)), int(count)))
    write_examples((examples[number] for number in chosen), output)


if __name__ == "__main__":
    main(*sys.argv[1:])
