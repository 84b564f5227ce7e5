"""Synthetic contracts, reports, minutes, manuals, mail, policies and tables, with their questions.

The facts are model-written (synthetic_facts.toml). Real sentences stand between them, as the rest of a document does.
"""

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from data_scripts.synthetic_values import Values
from entityrank._runtime.hashes import word_hash
from entityrank.data.example import Example
from entityrank.documents.blocks import Block, written_out
from entityrank.text.structure import SECTION_MARK

Asked = list[tuple[str, str]]  # questions and answers

_LISTS = {
    name: lines.strip().splitlines()
    for name, lines in tomllib.loads(
        Path(__file__).with_name("synthetic_facts.toml").read_text("utf-8")
    ).items()
}
# The lists of facts that may share a document.
_GENRES = (
    *(("contract", "deal"), ("contract", "deal"), ("report", "results"), ("report", "study")),
    *(("minutes", "notes"), ("software", "guide"), ("mail", "notes"), ("policy", "guide")),
)
_HELD_OUT = 6  # one fact in this many
_LONG_WORD = re.compile(r"\b[a-z]{4,}")
_SPEAKER = re.compile(r"\b(?:[Ww]e|[Hh]e|It|[Tt]hey)\b")
_TERMS = {
    "org": "Company;Lender;Licensor;Provider;Employer",
    "other": "Customer;Borrower;Licensee;Contractor",
}
_PERIODS = (  # a column's header, and ways to ask for it
    ("{y}", "in {y};for {y};in fiscal {y}"),
    ("FY {y}", "in {y};in FY {y};for fiscal {y}"),
    ("Year Ended December 31, {y}", "in {y};for the year {y};for {y}"),
    ("June 30, {y}", "at the end of June {y};on June 30, {y};in {y};as of Jun 30 {y}"),
    (
        "Three Months Ended September 30, {y}",
        "in the quarter ended September 30, {y};for the three months to Sep {y}",
    ),
    (
        "Nine Months Ended September 30, {y}",
        "in the first nine months of {y};for the nine months to September {y}",
    ),
    ("Q1 {y}", "in Q1 {y};in the first quarter of {y}"),
    ("Q2 {y}", "in Q2 {y};in the second quarter of {y}"),
    ("{y} Actual", "in {y}"),
    ("Budget {y}", "in the {y} budget"),
)
_ABOUT_ACCOUNT = (
    "What <was/were> <{org}'s /the /></>{r} {p}?;How <much/large> was {r} {p}?;{r} {p};{org} {r} {p};"
    "How much {r} did {org} <report/have> {p}?;{r} {p} <was/came to> ___."
)
_ABOUT_CELL = (
    "What is the {c} <of/for/in> {r}?;{r} {c};{c} <of/for> {r};"
    "What <is/was> {r}'s {c}?;The {c} of {r} is ___."
)


def _word_starts(text: str) -> set[str]:
    return {word[:5] for word in _LONG_WORD.findall(text)}


class Writer(Values):
    """`fillers` are real sentences, and `names` real phrases to label rows with.

    A network soon knows the facts by heart, so those `held_out` from it show the trees how it does on new ones.
    """

    def __init__(self, fillers: Sequence[str], names: Sequence[str], held_out: bool) -> None:
        super().__init__(held_out)
        self.fillers, self.names, self.held_out = fillers, names, held_out
        self.holding = defaultdict(list)
        for sentence in fillers:
            for start in sorted(_word_starts(sentence)):
                self.holding[start].append(sentence)
        self.cast: dict[str, str] = {}

    def examples(self, documents: int, tables: int) -> Iterator[Example]:
        for number in range(documents + tables):
            self.cast = {role: self.value("brand") for role in ("org", "other", "thing")}
            self.cast["who"] = self.value("person")
            paragraphs, asked = self.prose(self.choice(_GENRES)) if number < documents else self.tables()
            subject = self.choice([self.cast["org"], self.cast["thing"], self.value("title")])
            asked = self.sample(asked, min(len(asked), 8))
            for question, _ in asked if number < documents else asked[:2]:
                places = [n for n, each in enumerate(paragraphs, 1) if each.endswith(".")]
                paragraphs.insert(self.choice([*places, len(paragraphs)]), self.distractor(question))
            text = "\n\n".join([f"{SECTION_MARK}{subject}", *paragraphs])
            for question, answer in asked:
                if answer in text:
                    yield Example(text, self.typed(question, subject), answers=(answer,))

    def distractor(self, question: str) -> str:
        """A real sentence with some of the question's words and names, such as retrieval brings."""
        starts = _word_starts(self.filled(question, lambda _: ""))
        rare = [self.holding[each] for each in sorted(starts) if 0 < len(self.holding[each]) < 300]
        drawn = [each for holding in rare for each in self.choices(holding, k=15)] or [
            self.choice(self.fillers)
        ]
        sentence = max(drawn, key=lambda each: len(starts & _word_starts(each)) + self.random())
        return _SPEAKER.sub(self.choice(list(self.cast.values())), sentence, count=1)

    def typed(self, question: str, subject: str) -> str:
        """As people type it: perhaps naming the document's subject, or in lower case and unpunctuated."""
        question = " ".join(self.filled(question, self.cast.__getitem__).split())
        if self.random() < 0.3 and question.endswith("?") and subject not in question and " " not in subject:
            named = question.replace(" the ", f" the {subject} ", 1)
            question = self.choice([named, f"{question[:-1]} {self.one_of('at;for;in')} {subject}?"])
        return question.lower().rstrip("?").replace("what is", "what's") if self.random() < 0.2 else question

    def prose(self, genre: Sequence[str]) -> tuple[list[str], Asked]:
        written, paragraphs, asked = dict(self.cast), [""], []
        for party, terms in _TERMS.items():
            full = f"{self.cast[party]} {self.value('trade')}, Inc."
            written[party.upper()] = self.choice([full, full.upper()])
            if genre[0] in ("contract", "report") and self.random() < 0.6:
                term = self.one_of(terms)
                written[party] = self.choice([term, f"the {term}"])
                paragraphs[0] += (
                    f'{full}{self.one_of(";, a Delaware corporation")} ({self.one_of(";the ")}"{term}") and '
                )
        paragraphs[0] = paragraphs[0] and f"This concerns {paragraphs[0].removesuffix(' and ')}."
        as_form = self.choice([0, 0.1, 0.3, 0.9])
        facts = [each for name in genre for each in _LISTS[name]]
        own = [each for each in facts if (word_hash(each) % _HELD_OUT == 0) == self.held_out]
        for fact in self.sample(own, min(self.choice([3, 8, 12, 16]), len(own))):
            kind, labels, sentences, questions = fact.split(" | ")
            answer = written["x"] = self.value(kind)
            written["short"] = short = "".join(filter(str.isupper, answer))
            if sentences == "-" or (labels != "-" and self.random() < as_form):
                label = self.one_of(labels)
                text = self.choice([label, label, label.upper()]) + self.choice(
                    [": "] * 6 + [" - ", "¶", ":¶"]
                )
                paragraphs += [*f"{text}{answer}".split("¶"), ""]
            else:
                text = self.filled(self.one_of(sentences), lambda slot: written.get(slot) or self.value(slot))
                self._add(paragraphs, text if text.startswith(answer) else text[0].upper() + text[1:], labels)
            asked.append((self.one_of(questions).replace("{short}", short), answer))
            while self.random() < 0.2:
                self._add(paragraphs, self.choice(self.fillers), "-")
        return [each.strip() for each in paragraphs if each], asked

    def _add(self, paragraphs: list[str], text: str, labels: str) -> None:
        if "¶" in text or not text.endswith("."):
            paragraphs += [*text.split("¶"), ""]
        elif labels != "-" and self.random() < 0.3:
            number = self.one_of(f";{len(paragraphs)}. ;{len(paragraphs)}.1 ")
            paragraphs += f"{number}{self.one_of(labels)}{self.choice(['. ', '¶'])}{text}".split("¶")
        elif self.random() < 0.5:
            paragraphs[-1] += f" {text}"
        else:
            paragraphs.append(self.choice(["", "", "", "- "]) + text)

    def tables(self) -> tuple[list[str], Asked]:
        """Tables among prose. Where two are alike, the question must name the heading."""
        paragraphs, asked = self.prose(("report", "results")) if self.random() < 0.25 else ([], [])
        make = self.choice([self._accounts, self._measures, self._measures, self._pairs])
        headers, rows, questions = make()
        headings = self.sample(["Europe", "Retail", "Women", "Domestic", "Services", "Urban", "Online"], 2)
        is_twice, has_cells = self.random() < 0.2, self.random() < 0.88
        for heading in headings[: 1 + is_twice]:
            paragraphs.append(
                heading if is_twice else self.one_of(f"Table 2. Summary;(in thousands);{heading}")
            )
            paragraphs += [] if has_cells else [" ".join(headers)]
            for label, kinds in rows:
                values = [label, *map(self._cell, kinds)]
                cells = [
                    Block(value, "cell", column=header, position=place)
                    for place, (header, value) in enumerate(zip(headers, values, strict=True))
                ]
                paragraphs.append(written_out(cells).text if has_cells else " ".join(values))
                column = self.randrange(1, len(values))
                question = self.one_of(questions[label][column - 1])
                asked.append(
                    (f"{question.rstrip('?')} for {heading}?" if is_twice else question, values[column])
                )
                if headers[0] and re.search("[A-Z]", values[column]) and self.random() < 0.3:
                    lookup = self.one_of(
                        "Which {l} has <{c} /></>{v}?;Which {l}'s {c} is {v}?;<Who/What> is <in /the >{v}?"
                    )
                    slots = {"l": headers[0].lower(), "c": headers[column].lower(), "v": values[column]}
                    asked.append((self.filled(lookup, slots.__getitem__), label))
        return [*paragraphs, *self.sample(self.fillers, self.randrange(4))], asked

    def _cell(self, kind: str) -> str:
        if kind != "account":
            return self.value(kind)
        amount = f"{self.randrange(10, 10 ** self.randint(3, 6)):,}"
        return self.choice([amount] * 5 + [f"${amount}", f"$ {amount}", f"({amount})", f"-{amount}"])

    def _accounts(self) -> tuple[list[str], list[tuple[str, list[str]]], dict[str, list[str]]]:
        year, start = self.randrange(1998, 2026), self.randrange(len(_LISTS["accounts"]) - 4)
        first = self.randrange(len(_PERIODS))
        periods = _PERIODS[first : first + (2 if first in (4, 6, 8) else 1)]
        years = [year - back for back in range(self.randint(2, 5 - len(periods) ** 2 + 1))][
            :: self.choice([1, 1, -1])
        ]
        columns = [[each.replace("{y}", str(y)) for each in period] for period in periods for y in years]
        rows, questions = [], {}
        for line in _LISTS["accounts"][start : start + self.randint(4, 14)]:
            label = line.partition(";")[0] if self.random() < 0.75 else self.choice(self.names)
            said = self.one_of(line.lower()) if line.startswith(label) else label
            rows.append((label, ["account"] * len(columns)))
            questions[label] = [
                _ABOUT_ACCOUNT.replace("{r}", said).replace("{p}", self.one_of(ways)) for _, ways in columns
            ]
            if years[0] == year and self.random() < 0.3:  # with no period, the latest is meant
                questions[label][0] = _ABOUT_ACCOUNT.replace("{r}", said).replace(" {p}", "")
        return ["", *(header for header, _ in columns)], rows, questions

    def _measures(self) -> tuple[list[str], list[tuple[str, list[str]]], dict[str, list[str]]]:
        measures = [line.split(" | ") for line in self.sample(_LISTS["measures"], self.randint(1, 5))]
        if self.random() < 0.25:  # the first two, for each of two years
            year = self.randrange(1998, 2026)
            measures = [
                [kind, f"{y} {self.one_of(header)}", ways.replace("?", f" in {y}?")]
                for kind, header, ways in measures[:2]
                for y in (year, year + 1)
            ]
        headers = [self.one_of(header) for _, header, _ in measures]
        kind = self.choice(["state", "country", "person", "company", "brand", "Item", "Item", "Name"])
        labels = [
            self.choice(self.names) if kind.istitle() else self.value(kind)
            for _ in range(self.randint(2, 12))
        ]
        questions = {
            label: [
                (ways if self.random() < 0.6 else _ABOUT_CELL)
                .replace("{r}", label)
                .replace("{c}", header.lower())
                for header, (_, _, ways) in zip(headers, measures, strict=True)
            ]
            for label in labels
        }
        rows = [(label, [each for each, _, _ in measures]) for label in questions]
        return [self.choice(["", kind.title(), kind.title()]), *headers], rows, questions

    def _pairs(self) -> tuple[list[str], list[tuple[str, list[str]]], dict[str, list[str]]]:
        """A label and a value in each row, with no headers."""
        rows, questions, subject = [], {}, self.choice(["{org}", "{thing}", "the group"])
        for kind, header, ways in (line.split(" | ") for line in self.sample(_LISTS["measures"], 8)):
            rows.append((label := self.one_of(header), [kind]))
            questions[label] = [f"{ways};What is the {label.lower()}?".replace("{r}", subject)]
        return ["", ""], rows, questions
