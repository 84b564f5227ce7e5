"""The training questions of `wh`: wh_questions.py DATA NETWORK.jsonl TREES.jsonl.

The first file trains the phrase network, and the second, on other articles, the trees. Most SQuAD questions get
several paragraphs of their article, as `ask` gives, and some are reworded, or recast as blanks or search words.
"""

import csv
import io
import json
import re
import sys
import tarfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from random import Random
from typing import Any

from xopen import xopen

from data_scripts.synthetic_documents import Writer
from data_scripts.word_vectors import wordnet_pairs
from entityrank import Example, write_examples
from entityrank._runtime.hashes import word_hash
from entityrank.text.structure import SECTION_MARK

_TREES_SHARE = {
    "squad": 16,
    "fairy_tales": 6,
    "qamr": 8,
    "papers": 4,
    "highlights": 6,
}  # one group in so many
_SYNTHETIC = {False: (1150, 650), True: (230, 110)}  # documents and tables, for the network and for the trees
_REWORDED = 0.2
_LOWER_CASE_WORD = re.compile(r"\b[a-z]{4,}\b")
_LONGEST_ANSWER = 18  # in words
_SENTENCE_END = re.compile(r"(?<=[a-z]{2}\.) (?=[A-Z])")
_AS_BLANK = {
    r"(?:Who|What) (is|was|are|were) (the (?:(?!\bwh|that)[^,])+(?<!ed))\?": r"\2 \1 ___.",
    r"(?:Who|What|Wh(?:ich|at) [a-z]+) ((?:was |is |has )?[a-z]+ed .+)\?": r"___ \1.",
    r"(.{20,} (?:in|on|by|of|to|as|for|from|at|with)) (?:whom?|(?:what|which)(?: [a-z]+)?)\?": r"\1 ___.",
    r"(.{20,}) what\?": r"\1 ___.",
    r"(.{12,}) how (?:many|much)(.*)\?": r"\1 ___\2.",
    r"How many ([a-z]+ (?:were|are|[a-z]+ed) .+)\?": r"___ \1.",
    r"(?:When|Where|(?:In w|W)hat year) (was|were|is) (.+) ([a-z]+ed|born|built|held)\?": r"\2 \1 \3 in ___.",
    r"What (is|was|are|were) (.+) (called|known as|[a-z]+ (?:of|for|by|to|on|with))\?": r"\2 \1 \3 ___.",
}
_AS_SEARCH = re.compile(r"Wh(?:at|o) (?:is|was|are|were) the (.+)\?")
_NAME_OR_NUMBER = re.compile(
    r"(?<= )[A-Z][\w-]+(?: [A-Z][\w-]+)*|(?<!\S)\$?\d[\d,.]*(?: [mb]illion)?(?!\S)|\b[a-z]{4,}$"
)


def _articles(path: Path) -> list[Any]:
    with xopen(path) as file:
        return json.load(file)["data"]


def _members(path: Path, part: str) -> Iterator[tuple[str, str]]:
    with tarfile.open(path) as archive:
        for member in archive:
            if part in member.name and (file := archive.extractfile(member)):
                yield Path(member.name).name, file.read().decode(errors="replace")


def _detokenized(text: str) -> str:
    for token, plain in {"-LRB- ": "(", " -RRB-": ")", "`` ": '"', " ''": '"', "$ ": "$"}.items():
        text = text.replace(token, plain)
    return re.sub(r" (?=[,.;:?!%]|'s\b|n't\b)", "", text)


def _recast(question: str, random: Random) -> str:
    question = " ".join(question.replace("_", " ").split())
    if random.random() < 0.3:
        for pattern, statement in _AS_BLANK.items():
            if found := re.fullmatch(pattern, question):
                blank = found.expand(statement)
                return blank[0].upper() + blank[1:]
    if random.random() < 0.1 and (found := _AS_SEARCH.fullmatch(question)):
        return found[1].lower()
    return question.lower().rstrip("?") if random.random() < 0.04 else question


def squad(data: Path, random: Random) -> Iterator[Example]:
    translated = _articles(data / "squad/train-backtranslated.json.xz")
    for article in _articles(data / "squad/train-part-v1.1.json.gz") + translated:
        title = re.sub(r"\(.*|,.*", "", article["title"].replace("_", " ")).strip()
        paragraphs = [
            (each["context"], asked)
            for each in article["paragraphs"]
            if len(asked := [q for q in each["qas"] if q.get("match") != "fuzzy"]) >= 2
        ]
        if title.startswith("doc-"):  # the title is lost, so the commonest name stands for it
            names = re.findall(r"(?<=[a-z] )[A-Z][a-z]{3,}", " ".join(text for text, _ in paragraphs))
            title = Counter([*names, title]).most_common(1)[0][0]
        while paragraphs and not article.get("in_train_part"):
            size = random.choice([1] * 8 + [3, 5, 9])
            joined, paragraphs = paragraphs[:size], paragraphs[size:]
            texts = [f"{SECTION_MARK}{title}\n\n{text}" if size > 1 else text for text, _ in joined]
            for asked in (asked for _, questions in joined for asked in questions):
                question = asked["question"].strip()
                if size > 1 and title[:4].lower() not in question.lower() and random.random() < 0.15:
                    question = f"{question.rstrip('?')} {random.choice(['in', 'for', 'of'])} {title}?"
                answers = tuple(each["text"] for each in asked["answers"])
                yield Example(
                    "\n\n".join(texts), _recast(question, random), group=article["title"], answers=answers
                )


def fairy_tales(data: Path, random: Random) -> Iterator[Example]:
    tables = {
        name: list(csv.DictReader(io.StringIO(text)))
        for name, text in _members(data / "qa/fairytaleqa.tar.xz", "data-by-train-split")
        if name.endswith(".csv")
    }
    for story in sorted(name.removesuffix("-story.csv") for name in tables if name.endswith("-story.csv")):
        sections = {row["section"]: " ".join(row["text"].split()) for row in tables[f"{story}-story.csv"]}
        for row in tables.get(f"{story}-questions.csv", []):
            text, answer = sections.get(row["cor_section"], ""), row["answer1"].strip(" .")
            if answer and answer.lower() in text.lower():
                yield Example(text, _recast(row["question"], random), group=story, answers=(answer,))


def qamr(data: Path, random: Random) -> Iterator[Example]:
    """Questions whose answer a validator marked too. Each sentence stands among three others."""
    files = dict(_members(data / "qa/qamr.tar.xz", ".tsv"))
    sentences = dict(line.split("\t") for line in files["wiki-sentences.tsv"].splitlines())
    asked = defaultdict(list)
    for line in (files["dev.tsv"] + files["test.tsv"]).splitlines():
        name, _, _, _, _, question, marked, *checks = line.split("\t")
        places = sorted(map(int, marked.split()))
        if marked in (check.partition(":")[2] for check in checks) and len(question.split()) > 4:
            asked[name].append((question, " ".join(sentences[name].split()[places[0] : places[-1] + 1])))
    names = sorted(asked)
    for start in range(0, len(names), 4):
        text = _detokenized(" ".join(sentences[name] for name in names[start : start + 4]))
        pairs = [pair for name in names[start : start + 4] for pair in asked[name]]
        for question, answer in random.sample(pairs, min(len(pairs), 20)):
            yield Example(text, _recast(question, random), answers=(_detokenized(answer),))


def papers(data: Path, random: Random) -> Iterator[Example]:
    """COVID-QA, each question with the lines of its paper around the answer."""
    for article in _articles(data / "qa/covidqa.json.xz"):
        for paper in article["paragraphs"]:
            lines = [line for line in paper["context"].splitlines() if line.strip()]
            for asked in paper["qas"]:
                answer = asked["answers"][0]["text"].strip(" .")
                if (at := next((n for n, line in enumerate(lines) if answer in line), None)) is not None:
                    text = "\n\n".join(lines[max(at - 2, 0) : at + 3])
                    yield Example(text, _recast(asked["question"], random), group=lines[0], answers=(answer,))


def highlights(data: Path, random: Random) -> Iterator[Example]:
    """A blank for a name, a number or the last word of a news story's highlight."""
    for _, story in islice(_members(data / "cnn/stories-train-2.tar.xz", ".story"), 900):
        text, *points = (_detokenized(part.strip()) for part in story.split("@highlight"))
        for point in points:
            found = [each for each in _NAME_OR_NUMBER.finditer(point) if f" {each[0]}" in text[:4000]]
            if found and "_" not in point:
                start, end = (chosen := random.choice(found)).span()
                yield Example(text[:4000], f"{point[:start]}___{point[end:]}", answers=(chosen[0],))


def synthetic(data: Path, real: list[Example], held_out: bool) -> Iterator[Example]:
    policies = [p["context"] for a in _articles(data / "qa/policyqa-dev.json.xz") for p in a["paragraphs"]]
    parts = {
        part for text in {*policies, *(e.passage for e in real[::8])} for part in _SENTENCE_END.split(text)
    }
    fillers = sorted(part for part in parts if re.fullmatch(r"[A-Z].{30,170}\.", part))
    names = [
        each.answers[0].capitalize()
        for each in real
        if re.fullmatch(r"(?!the|an? )[a-z ]{5,28}", each.answers[0])
    ]
    return Writer(fillers, names, held_out).examples(*_SYNTHETIC[held_out])


def reworded(examples: list[Example], wordnet: Path, random: Random) -> Iterator[Example]:
    """People who have not read a text do not use its words, so some questions get synonyms in their place."""
    counts = Counter(word for each in examples for word in _LOWER_CASE_WORD.findall(each.question))
    synonyms = defaultdict(list)
    for word, other in wordnet_pairs(wordnet, relations=()):
        if word != other and counts[other] >= 5 and counts[word] < len(examples) / 50:
            synonyms[word].append(other)
    for each in examples:
        shared = [w for w in _LOWER_CASE_WORD.findall(each.question) if synonyms[w] and w in each.passage]
        question = each.question
        for word in random.sample(shared, min(len(shared), 2)) if random.random() < _REWORDED else ():
            question = re.sub(rf"\b{word}\b", random.choice(synonyms[word]), question)
        yield replace(each, question=question)


def main(data: str, *outputs: str) -> None:
    folder, parts = Path(data), (list[Example](), list[Example]())
    real = [
        replace(each, extra={"source": make.__name__})
        for make in (squad, fairy_tales, qamr, papers, highlights)
        for each in make(folder, Random(0))
        if len(each.answers[0].split()) <= _LONGEST_ANSWER
    ]
    for each in reworded(real, folder / "lexicons/wordnet-3.0.tar.xz", Random(0)):
        parts[word_hash(each.group) % _TREES_SHARE[each.extra["source"]] == 0].append(each)
    for held_out, (examples, output) in enumerate(zip(parts, outputs, strict=True)):
        examples += (
            replace(e, extra={"source": "synthetic"}) for e in synthetic(folder, real, bool(held_out))
        )
        # Shuffled, with a passage's questions together.
        examples.sort(key=lambda each: word_hash(each.passage))
        print(dict(Counter(each.extra["source"] for each in examples)))
        print(f"Wrote {write_examples(examples, output):,} questions to {output}")


if __name__ == "__main__":
    main(*sys.argv[1:])
