"""The training questions of `wh`: wh_questions.py DATA NETWORK.jsonl TREES.jsonl CONFIDENCE.jsonl.

The files train the phrase network, the trees and the no-answer score, each on other articles. Most SQuAD questions get
several paragraphs of their article, as `ask` gives, and some are reworded, or recast as blanks or search words.
"""

import csv
import io
import json
import re
import sys
import tarfile
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice, zip_longest
from pathlib import Path
from random import Random
from typing import Any

from xopen import xopen

from data_scripts.synthetic_contrasts import Contrasts
from data_scripts.synthetic_documents import Writer
from data_scripts.synthetic_sentences import Sentences
from data_scripts.word_vectors import wordnet_pairs
from entityrank import Example, write_examples
from entityrank._runtime.hashes import word_hash
from entityrank.documents.blocks import Block, written_out
from entityrank.text.structure import SECTION_MARK
from entityrank.text.thesaurus import paraphrases, stems_of

NETWORK, TREES, CONFIDENCE = range(3)
# One group in so many goes to the trees, and as many to the no-answer score.
_HELD_OUT = {
    "squad": 20,
    "fairy_tales": 8,
    "qamr": 10,
    "papers": 4,
    "highlights": 8,
    "tables": 5,
    "searches": 5,
}
# Documents, tables, sentences and contrasts, for each part.
_SYNTHETIC = ((1000, 600, 1500, 4500), (200, 100, 150, 400), (50, 30, 60, 200))
_REWORDED, _ALL_REWORDED, _WITH_HEADINGS = 0.3, 0.3, 0.3
_NEEDS_SUMS = re.compile(
    r"\b(?:\w+est|most|least|more|less|fewer|\w+er than|only|first|last|next|previous|after|before|above|below|top|"
    r"bottom|same|other|besides|total|number|times|many \w+s (?:are|were|have|had)|difference|between|consecutive|"
    r"or|not|no|over|under|prior|each|average|listed|chart|list|one|long|change|exceed\w*|greater|larger|higher)\b"
)
_PHRASE = re.compile(r"(?<=\bthe )[A-Za-z]{4,}(?: (?:of )?[A-Za-z]{5,})?")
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


def _questions_of(paragraphs: list[Any]) -> set[str]:
    return {each["question"].strip() for paragraph in paragraphs for each in paragraph["qas"]}


def _squad_articles(data: Path) -> Iterator[Any]:
    """Each once, with the original paragraphs of SQuAD 2.0 wherever it has them."""
    originals = defaultdict[str, list[Any]](list)
    for article in _articles(data / "squad/train-part-v2.0.json.xz"):
        originals[article["title"]] += article["paragraphs"]
    title_of = {question: title for title, own in originals.items() for question in _questions_of(own)}
    translated = _articles(data / "squad/train-backtranslated.json.xz")
    for article in _articles(data / "squad/train-part-v1.1.json.gz") + translated:
        if not article.get("in_train_part"):
            shared = Counter(
                title_of[q] for q in sorted(_questions_of(article["paragraphs"])) if q in title_of
            )
            title = next((title for title, count in shared.most_common(1) if count >= 5), article["title"])
            asked = _questions_of(own := originals.pop(title, []))
            rest = [each for each in article["paragraphs"] if not asked & _questions_of([each])]
            yield {"title": title, "paragraphs": own + rest}


def _with_heading(paragraph: str, random: Random) -> str:
    """Documents have short lines that share words with a question and answer nothing."""
    phrase = random.choice(_PHRASE.findall(paragraph) or ["notes"]).capitalize()
    lines = [phrase, phrase, phrase.upper(), f"{random.randint(1, 12)}. {phrase}"]
    lines += [f"{phrase} | {random.randint(2, 90)}", f'"{phrase}". {random.randint(20, 300)}.']
    return f"{random.choice(lines)}\n\n{paragraph}"


def squad(data: Path, random: Random) -> Iterator[Example]:
    for article in _squad_articles(data):
        title = re.sub(r"\(.*|,.*", "", article["title"].replace("_", " ")).strip()
        paragraphs = [
            (each["context"], asked)
            for each in article["paragraphs"]
            if len(asked := [q for q in each["qas"] if q.get("match") != "fuzzy"]) >= 2
        ]
        if title.startswith("doc-"):  # the title is lost, so the commonest name stands for it
            names = re.findall(r"(?<=[a-z] )[A-Z][a-z]{3,}", " ".join(text for text, _ in paragraphs))
            title = Counter([*names, title]).most_common(1)[0][0]
        while paragraphs:
            size = random.choice([1] * 8 + [3, 5, 9])
            joined, paragraphs = paragraphs[:size], paragraphs[size:]
            has_headings = random.random() < _WITH_HEADINGS
            texts = [_with_heading(text, random) if has_headings else text for text, _ in joined]
            texts = [f"{SECTION_MARK}{title}\n\n{text}" if size > 1 else text for text in texts]
            for asked in (asked for _, questions in joined for asked in questions):
                question = asked["question"].strip()
                if size > 1 and title[:4].lower() not in question.lower() and random.random() < 0.15:
                    question = f"{question.rstrip('?')} {random.choice(['in', 'for', 'of'])} {title}?"
                answers = tuple(each["text"] for each in asked["answers"])
                yield Example(
                    "\n\n".join(texts),
                    _recast(question, random),
                    group=article["title"],
                    answers=answers,
                    unanswerable=not answers,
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


def _written_table(lines: str) -> str:
    """Tab-separated rows as a reader gives them. The headers are the first row and the next ones without a label."""
    rows = [[" ".join(cell.split()) for cell in line.split("\t")] for line in lines.strip("\n").split("\n")]
    count = next((number for number, row in enumerate(rows) if number and row[0]), 1)
    if count == 1 < len(rows) and 2 * sum(map(bool, rows[0][1:])) < sum(map(bool, rows[1][1:])):
        count = 2  # the first is a title
    headers = [" ".join(filter(None, column)) for column in zip_longest(*rows[:count], fillvalue="")]
    cells = (
        Block(value, "cell", column=header, position=position)
        for row in rows[count:]
        for position, (header, value) in enumerate(
            pair for pair in zip(headers, row, strict=False) if pair[1]
        )
    )
    return written_out(cells).text


def tables(data: Path, random: Random) -> Iterator[Example]:
    """Those questions of TAT-QA and WikiTableQuestions that a look at one place answers."""
    for name in ("tatqa-dev", "wikitablequestions-train"):
        for table in (
            each for article in _articles(data / f"qa/{name}.json.xz") for each in article["paragraphs"]
        ):
            end = table.get("table_end", len(table["context"]))
            text = _written_table(table["context"][:end]) + table["context"][end:]
            for asked in table["qas"] if len(text) < 9000 else ():
                question, answers = (
                    asked["question"].lower(),
                    tuple(a["text"].strip(" .") for a in asked["answers"]),
                )
                if name == "tatqa-dev":
                    is_plain = not re.search(r"which years?|respective|than", question)
                else:
                    is_plain = not _NEEDS_SUMS.search(question) and not re.fullmatch(r"\d\d?", answers[0])
                if is_plain and all(each and each in text for each in answers):
                    yield Example(text, _recast(asked["question"], random), answers=answers)


def searches(data: Path, random: Random) -> Iterator[Example]:
    """Natural Questions, each with its paragraph among those of three other questions."""

    def plain(text: str) -> str:
        return _detokenized(text).replace(" - ", "-")

    asked = [
        (f"{SECTION_MARK}{article['title']}\n\n{plain(each['context'])}", question)
        for article in _articles(data / "qa/nq-qed-dev.json.xz")
        for each in article["paragraphs"]
        for question in each["qas"]
        if question["explanation_type"] != "none" and question["answers"]
    ]
    for start in range(0, len(asked), 4):
        text = "\n\n".join(paragraph for paragraph, _ in asked[start : start + 4])
        for _, question in asked[start : start + 4]:
            answers = tuple(plain(each["text"]) for each in question["answers"])
            yield Example(text, _recast(question["question"], random), answers=answers)


def synthetic(data: Path, real: list[Example], part: int) -> Iterator[Example]:
    policies = [p["context"] for a in _articles(data / "qa/policyqa-dev.json.xz") for p in a["paragraphs"]]
    parts = {
        part for text in {*policies, *(e.passage for e in real[::8])} for part in _SENTENCE_END.split(text)
    }
    fillers = sorted(part for part in parts if re.fullmatch(r"[A-Z].{30,170}\.", part))
    names = [
        answer.capitalize()
        for each in real
        for answer in each.answers[:1]
        if re.fullmatch(r"(?!the|an? )[a-z ]{5,28}", answer)
    ]
    documents, grids, sentences, contrasts = _SYNTHETIC[part]
    writer = Writer(fillers, names, part != NETWORK)
    writer.seed(part)
    yield from writer.examples(documents, grids)
    yield from Sentences(part).examples(sentences)
    yield from Contrasts(part).examples(contrasts)


def reworded(examples: Sequence[Example], wordnet: Path, random: Random) -> Iterator[Example]:
    """People who have not read a text do not use its words, so some questions get synonyms in their place."""
    counts = Counter(word for each in examples for word in _LOWER_CASE_WORD.findall(each.question))
    synonyms, spelt = defaultdict(list), {stems_of([word]): word for word, _ in counts.most_common()[::-1]}
    for word, other in wordnet_pairs(wordnet, relations=()):
        if word != other and counts[other] >= 5 and counts[word] < len(examples) / 50:
            synonyms[word].append(other)
    for word in (word for word, count in counts.items() if count < len(examples) / 50):
        for _, ways in paraphrases(stems_of([word])):
            synonyms[word] += sorted(spelt[way] for way in ways if way in spelt)
    for each in examples:
        shared = [w for w in _LOWER_CASE_WORD.findall(each.question) if synonyms[w] and w in each.passage]
        question, most = each.question, len(shared) if random.random() < _ALL_REWORDED else 2
        for word in random.sample(shared, min(len(shared), most)) if random.random() < _REWORDED else ():
            question = re.sub(rf"\b{word}\b", random.choice(synonyms[word]), question)
        yield replace(each, question=question)


def _part_of(example: Example) -> int:
    return {0: TREES, 1: CONFIDENCE}.get(
        word_hash(example.group) % _HELD_OUT[example.extra["source"]], NETWORK
    )


def main(data: str, *outputs: str) -> None:
    folder = Path(data)
    real = [
        replace(each, extra={"source": make.__name__})
        for make in (squad, fairy_tales, qamr, papers, highlights, tables, searches)
        for each in make(folder, Random(0))
        if all(len(answer.split()) <= _LONGEST_ANSWER for answer in each.answers[:1])
    ]
    placed = [(part, each) for each in real if (part := _part_of(each)) == CONFIDENCE or each.answers]
    for part in (NETWORK, TREES, CONFIDENCE):
        placed += ((part, replace(e, extra={"source": "synthetic"})) for e in synthetic(folder, real, part))
    parts, examples = zip(*placed, strict=True)
    changed = list(reworded(examples, folder / "lexicons/wordnet-3.0.tar.xz", Random(0)))
    for part, output in enumerate(outputs):
        own = [each for at, each in zip(parts, changed, strict=True) if at == part]
        own.sort(key=lambda each: word_hash(each.passage))  # shuffled, with a passage's questions together
        print(dict(Counter(each.extra["source"] for each in own)))
        print(f"Wrote {write_examples(own, output):,} questions to {output}")


if __name__ == "__main__":
    main(*sys.argv[1:])
