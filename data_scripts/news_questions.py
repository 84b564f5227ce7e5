"""Make the questions that the model `news` is trained and scored on.

python data_scripts/news_questions.py DATA_FOLDER PART -o FILE

train       made from the training stories that the model `cnn-fast` was not fitted on
named-dev   the official dev questions with their names put back, without candidates
lower-dev   the same in lower case
raw-valid   made from the untokenised validation stories, without candidates
"""

import argparse
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from random import Random

from entityrank import EntityRanker, Example, make_cloze, read_documents, read_examples, write_examples
from entityrank.data.example import ENTITY_MARKER
from entityrank.synthetic.as_written import WrittenStory, written_questions
from entityrank.synthetic.highlights import written_stories
from entityrank.synthetic.tokens import split_sentences
from entityrank.text.spacy_pipeline import DEFAULT_PIPELINE
from entityrank.text.word_lists import FUNCTION_WORDS

ECHO_WORDS = 12
ECHO_DROPPED = 0.3


def with_names(example: Example) -> Example:
    """An official question as text. A marker that the entity map lacks stays as it is."""
    names = dict(example.entity_names)
    passage, question, answer = (
        ENTITY_MARKER.sub(lambda marker: names.get(marker[0], marker[0]), text)
        for text in (example.passage, example.question, example.answers[0])
    )
    return Example(passage, question, id=example.id, answers=(answer,), tokenized=True)


def in_lower_case(example: Example) -> Example:
    passage, question, answer = map(str.lower, (example.passage, example.question, example.answers[0]))
    return replace(example, passage=passage, question=question, answers=(answer,))


def with_short_versions(stories: Iterable[WrittenStory]) -> Iterator[WrittenStory]:
    """Each story, and a few sentences of it, since people also ask about short texts."""
    for story in stories:
        yield story
        random = Random(story.id)
        sentences = [list(words) for words in split_sentences(story.text.split())]
        length = random.randint(2, 7)
        if random.random() < 0.4:
            chosen, highlights = sentences[:length], story.highlights
        else:
            chosen = sentences[(start := random.randrange(len(sentences))) : start + length]
            highlights = tuple(echo(random.choice(chosen), random) for _ in range(2))
        if len(chosen) < len(sentences):
            text = " ".join(word for words in chosen for word in words)
            yield story._replace(id=f"{story.id}-short", text=text, highlights=highlights)


def echo(sentence: list[str], random: Random) -> str:
    """A stretch of a sentence as someone might recall it, with words missing."""
    start = random.randrange(max(len(sentence) - ECHO_WORDS, 0) + 1)
    words = sentence[start : start + random.randint(ECHO_WORDS // 2, ECHO_WORDS)]
    may_go = [word.isalpha() and word.islower() and word not in FUNCTION_WORDS for word in words]
    kept = [
        word for word, loose in zip(words, may_go, strict=True) if not loose or random.random() > ECHO_DROPPED
    ]
    return re.sub(r"^(\W+ )+|( \W+)+$", "", " ".join(kept))


def unseen_stories(folder: Path) -> Iterator[WrittenStory]:
    """File by file, as `cnn-fast`'s questions were made, so that the groups are the same."""
    lender = EntityRanker.load("cnn-fast").model_.featurizer
    for file in sorted(folder.glob("stories-train-*.tar.xz")):
        yield from (s for s in written_stories(read_documents(file)) if not lender.seen.has_group(s.group))


def questions(folder: Path, part: str) -> Iterable[Example]:
    match part:
        case "train":
            return written_questions(with_short_versions(unseen_stories(folder)), DEFAULT_PIPELINE)
        case "raw-valid":
            made = make_cloze(
                read_documents(folder / "raw-valid-1000.csv.gz"), as_written=True, entities="spacy"
            )
            return (replace(example, candidates=None) for example in made)
    named = map(with_names, read_examples(folder / "dev-questions.tgz"))
    return map(in_lower_case, named) if part == "lower-dev" else named


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder that holds cnn/")
    parser.add_argument("part", choices=["train", "named-dev", "lower-dev", "raw-valid"])
    parser.add_argument("-o", "--output", type=Path, required=True)
    arguments = parser.parse_args()
    count = write_examples(questions(arguments.data / "cnn", arguments.part), arguments.output)
    print(f"Wrote {count:,} questions to {arguments.output}")


if __name__ == "__main__":
    main()
