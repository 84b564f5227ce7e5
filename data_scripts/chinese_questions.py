"""The questions that the model `zh` is trained on: chinese_questions.py DATA_FOLDER FILE.

They are those of the Children's Fairy Tale files, cloze questions made from the same passages and from CMRC 2019's
stories, and plain questions made from some of those. A text that shares a sentence with CMRC 2017 is left out.
"""

import json
import lzma
import re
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
PLAIN_SHARE = 0.15
WORDS_DROPPED = 0.2


def published(folder: Path) -> Iterator[Example]:
    for part in ("human", "auto"):
        for example in read_examples(folder / f"cft.test.{part}.gz", on_bad=print):
            yield replace(example, id=f"{part}-{example.id}")


def stories(folder: Path) -> Iterator[tuple[str, str]]:
    """CMRC 2019's, with their blanked sentences put back; and a group for each."""
    for path in sorted(folder.glob("*.json.xz")):
        for story in json.loads(lzma.decompress(path.read_bytes()))["data"]:
            text = story["context"]
            for number, choice in enumerate(story["answers"], 1):
                text = text.replace(f"[BLANK{number}]", story["choices"][choice])
            yield re.sub(r"\[BLANK\d+\]", "…", text), story["context_id"]


def telling_sentences(text: str) -> list[str]:
    sentences = ("".join(filter(str.isalpha, each)) for each in re.split("[\n。！？!?]", text))
    return [letters for letters in sentences if len(letters) >= LEAST_TELLING_LETTERS]


def by_tale(examples: list[Example]) -> list[Example]:
    """The files hold overlapping cuts of one tale. Passages that share a long sentence get one group."""
    tales, first_use = DisjointSet(range(len(examples))), dict[str, int]()
    for number, example in enumerate(examples):
        for letters in telling_sentences(refilled(example)):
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
    folder = Path(data) / "chinese"
    tested = read_examples(*sorted(folder.glob("cmrc2017/*.doc_query")))
    barred = {letters for example in tested for letters in telling_sentences(refilled(example))}
    official = [
        e for e in by_tale(list(published(folder))) if barred.isdisjoint(telling_sentences(refilled(e)))
    ]
    passages = {refilled(example): example.group for example in official}
    passages |= {
        text: group
        for text, group in stories(folder / "cmrc2019")
        if barred.isdisjoint(telling_sentences(text))
    }
    made = (example for text, group in passages.items() for example in made_from(text, group))
    print(f"Wrote {write_examples(chain(official, made), output):,} questions to {output}")


if __name__ == "__main__":
    main(*sys.argv[1:])
