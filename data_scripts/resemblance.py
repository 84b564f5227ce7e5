"""Compare made questions with the official CNN and Children's Book Test ones, as Markdown tables.

python data_scripts/resemblance.py DATA_FOLDER
"""

import argparse
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from difflib import SequenceMatcher
from itertools import accumulate, islice, takewhile
from pathlib import Path
from statistics import mean

from entityrank.candidates.names import TokenSpan
from entityrank.data.example import BLANK, ENTITY_MARKER, Example
from entityrank.data.io import read_documents, read_examples
from entityrank.synthetic.cloze import make_cloze
from entityrank.synthetic.repeats import PhraseIndex, sample_phrases
from entityrank.synthetic.tagger import LOWER_CASE_ENTITIES

TRAINING_STORIES = 5000
VALIDATION_BOOKS = 5

Measures = dict[str, float]
Labels = dict[TokenSpan, str]


def common_measures(example: Example) -> Measures:
    """What one question adds to the averages. A name that starts with % is a share."""
    passage, question, answer = example.passage.split(), example.question.split(), example.answers[0]
    names = {candidate.name for candidate in example.candidates or ()}
    counts = Counter(word for word in passage if word in names or ENTITY_MARKER.fullmatch(word))
    by_count = [name for name, _ in counts.most_common()]
    unasked = [name for name in by_count if name not in question] or by_count
    return {
        "Candidates": len(counts),
        "Mentions of candidates": counts.total(),
        "Passage tokens": len(passage),
        "Question tokens": len(question),
        "Candidates in the question": sum(word in counts for word in question),
        "Mentions of the answer": counts[answer],
        "% answer mentioned once": counts[answer] == 1,
        "% answer mentioned over five times": counts[answer] > 5,
        "% answer among the first three candidates to appear": answer in list(counts)[:3],
        "% answer first appears in the second half": answer not in passage[: len(passage) // 2],
        "% answer also in the question": answer in question,
        "% blank is the first word": BLANK.match(example.question) is not None,
        "% frequency baseline": by_count[0] == answer,
        "% exclusive-frequency baseline": unasked[0] == answer,
    }


def news_measures(example: Example) -> Measures:
    absent = set(ENTITY_MARKER.findall(example.question)) - set(example.passage.split())
    return common_measures(example) | {"% question has an entity that the passage lacks": bool(absent)}


def book_measures(example: Example) -> Measures:
    answer = example.answers[0]
    return common_measures(example) | {
        "Capitalised candidates": sum(candidate.name[0].isupper() for candidate in example.candidates or ()),
        "% answer is lower-case": answer.islower(),
        "% answer is a time, ordinal or other listed word": answer in LOWER_CASE_ENTITIES,
        "% answer is another lower-case word": answer.islower() and answer not in LOWER_CASE_ENTITIES,
    }


def print_table(columns: Mapping[str, Iterable[Example]], measure: Callable[[Example], Measures]) -> None:
    measured = [[measure(example) for example in examples] for examples in columns.values()]
    print(f"\n| | {' | '.join(columns)} |\n|---|{'--:|' * len(columns)}")
    print(f"| Questions | {' | '.join(f'{len(rows):,}' for rows in measured)} |")
    for name in measured[0][0]:
        scale = 100 if name.startswith("%") else 1
        cells = (f"{scale * mean(row[name] for row in rows):.1f}" for rows in measured)
        print(f"| {name} | {' | '.join(cells)} |")
    print()


def made_mentions(named: Example) -> Labels:
    offsets = accumulate((len(word) + 1 for word in named.passage.split()), initial=0)
    token_at = {offset: number for number, offset in enumerate(offsets)}
    return {
        (token_at[start], token_at[end + 1]): candidate.name
        for candidate in named.candidates or ()
        for start, end in candidate.mentions or ()
    }


def aligned_mentions(official: Example, named: Example) -> tuple[Labels, Labels]:
    """Official and made mentions in one story, but for where adjacent markers hide the official edges."""
    marked, made, true = official.passage.split(), made_mentions(named), {}
    matcher = SequenceMatcher(None, named.passage.lower().split(), marked, autojunk=False)
    for _, start, end, first, last in matcher.get_opcodes():
        markers = [word for word in marked[first:last] if ENTITY_MARKER.fullmatch(word)]
        if markers and last - first == 1:
            true[start, end] = markers[0]
        elif markers:
            made = {span: name for span, name in made.items() if not start <= span[0] < end}
    return true, made


def print_entity_scores(stories: Sequence[tuple[Labels, Labels]]) -> None:
    """Mentions must match exactly. Chains are scored by B-cubed, over the mentions that match."""
    precisions, recalls = [], []
    for true, made in stories:
        pairs = [(true[span], made[span]) for span in true.keys() & made.keys()]
        both, trues, mades = Counter(pairs), Counter(t for t, _ in pairs), Counter(m for _, m in pairs)
        precisions += [both[pair] / mades[pair[1]] for pair in pairs]
        recalls += [both[pair] / trues[pair[0]] for pair in pairs]
    true_count, made_count = (sum(map(len, side)) for side in zip(*stories, strict=True))
    print(f"{len(stories)} stories with {true_count:,} official mentions:")
    print(f"mention precision {len(recalls) / made_count:.1%}, recall {len(recalls) / true_count:.1%};")
    print(f"chain precision {mean(precisions):.1%}, recall {mean(recalls):.1%}")


def same_stories(official: Iterable[Example], made: Iterable[Example]) -> list[tuple[Example, str]]:
    """Each official question whose story has made questions too, with the id of one of those."""
    stories, index, pairs = list({example.passage: example for example in made}.values()), PhraseIndex(), []
    for story in stories:
        index.add(sample_phrases(story.passage.split()))
    for example in official:
        phrases = sample_phrases(example.passage.split())
        for number, shared in index.add(phrases).most_common(1):
            if number < len(stories) and shared > len(phrases) / 2:
                pairs.append((example, stories[number].id))
    return pairs


def compare_news(folder: Path) -> None:
    official = list(read_examples(folder / "dev-questions.tgz"))
    training = islice(read_documents(folder / "stories-train-1.tar.xz"), TRAINING_STORIES)
    validation = list(read_documents(folder / "stories-valid.tar.xz"))
    made_training = list(make_cloze(training, anonymize=True))
    made_validation = list(make_cloze(validation, anonymize=True))
    columns = {"Official dev": official, "Made, training": made_training, "Made, validation": made_validation}
    print_table(columns, news_measures)
    print(f"Questions a story: {len(made_training) / TRAINING_STORIES:.2f} of {TRAINING_STORIES:,} training,")
    print(f"{len(made_validation) / len(validation):.2f} of {len(validation):,} validation")
    named = {example.id: example for example in make_cloze(validation)}
    pairs = same_stories(official, made_validation)
    print_entity_scores([aligned_mentions(example, named[id]) for example, id in pairs])


def compare_books(folder: Path) -> None:
    official = list(read_examples(folder / "cbtest_NE_valid_2000ex.txt.gz"))
    # The training books come along to show which words are rare, as they do when training questions are made.
    books = read_documents(folder / "cbt_valid.txt.gz", folder / "books-train.tar.xz")
    groups: dict[str, int] = {}
    made = list(
        takewhile(
            lambda example: groups.setdefault(example.group, len(groups)) < VALIDATION_BOOKS,
            make_cloze(books, style="next-sentence"),
        )
    )
    print_table({"Official validation": official, "Made, same books": made}, book_measures)
    offered = {(example.passage, example.question): set(example.candidates or ()) for example in made}
    shared = [
        len(offered[example.passage, example.question].intersection(example.candidates or ()))
        for example in official
        if (example.passage, example.question) in offered
    ]
    print(f"{len(shared) / len(official):.1%} of the official questions are made too, word for word,")
    print(f"with {mean(shared):.1f} of their 10 candidates")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds cnn/ and cbt/")
    folder = parser.parse_args().data
    compare_news(folder / "cnn")
    compare_books(folder / "cbt")


if __name__ == "__main__":
    main()
