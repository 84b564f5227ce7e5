"""The questions that the model `zh` is trained on: chinese_questions.py DATA_FOLDER FILE.

They are those of the Children's Fairy Tale files, cloze questions made from the same passages, and plain
questions made from some of those.
"""

import sys
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path
from random import Random

from scipy.cluster.hierarchy import DisjointSet

from entityrank import Document, Example, InputError, make_cloze, read_examples, write_examples
from entityrank.data.example import BLANK, PLACEHOLDER

LEAST_TELLING_LETTERS = 12
PLAIN_SHARE = 0.25
WORDS_DROPPED = 0.2


def published(folder: Path) -> Iterator[Example]:
    for part in ("human", "auto"):
        for example in read_examples(folder / f"cft.test.{part}.gz", on_bad=print):
            yield replace(example, id=f"{part}-{example.id}")


def by_tale(examples: list[Example]) -> list[Example]:
    """The files hold overlapping cuts of one tale. Passages that share a long sentence get one group."""
    tales, first_use = DisjointSet(range(len(examples))), dict[str, int]()
    for number, example in enumerate(examples):
        for line in refilled(example).split("\n"):
            if len(letters := "".join(filter(str.isalpha, line))) >= LEAST_TELLING_LETTERS:
                tales.merge(number, first_use.setdefault(letters, number))
    return [replace(example, group=f"tale-{tales[number]}") for number, example in enumerate(examples)]


def refilled(example: Example) -> str:
    return BLANK.sub(lambda _: example.answers[0], example.passage)


def made_from(text: str, group: str) -> Iterator[Example]:
    try:
        made = list(make_cloze([Document(group, text)], style="in-place"))
    except InputError:  # too short
        return
    random = Random(text)
    for example in made:
        example = replace(example, group=group)
        yield as_plain(example, random) if random.random() < PLAIN_SHARE else example


def as_plain(example: Example, random: Random) -> Example:
    """A question on the whole passage, which recalls the blank's clause and perhaps the one before."""
    clauses = example.question.split(" ， ")
    own = next(number for number, clause in enumerate(clauses) if PLACEHOLDER in clause)
    words = " ".join(clauses[max(own - random.randint(0, 1), 0) : own + 1]).split()
    kept = [
        word for word in words if word == PLACEHOLDER or (word.isalnum() and random.random() > WORDS_DROPPED)
    ]
    question = " ".join([*kept, "？"]).replace(PLACEHOLDER, random.choice(["什么", "谁"]))
    return replace(example, passage=refilled(example), question=question)


def main(data: str, output: str) -> None:
    official = by_tale(list(published(Path(data) / "chinese")))
    passages = {refilled(example): example.group for example in official}
    made = (example for text, group in passages.items() for example in made_from(text, group))
    print(f"Wrote {write_examples(chain(official, made), output):,} questions to {output}")


if __name__ == "__main__":
    main(*sys.argv[1:])
