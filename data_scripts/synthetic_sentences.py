"""Synthetic questions on sentences that the public sets seldom ask about.

One kind states a measure for several years, days or places in parallel clauses. The other says what something is.
The patterns are model-written.
"""

from collections.abc import Iterator

from data_scripts.synthetic_values import Values
from entityrank import Example
from entityrank.text.structure import SECTION_MARK

_MEASURES = {
    "percent": "rate;share;yield;turnout;discount;return;increase;vacancy rate",
    "money": "budget;profit;revenue;grant;deficit;payroll",
    "price": "price;fare;rent;charge",
    "number": "attendance;headcount;total;circulation",
    "person": "chair;host;winner;speaker;manager;editor",
    "city": "venue;destination;base",
    "time": "start;deadline;closing time",
}
_KEYS = {"year": "in", "month": "in", "weekday": "on", "country": "in", "state": "in", "brand": "<at/for>"}
_CLAUSES = (  # the first, and the others
    ("{k}<,//> the {m} {is} {v}", "{k} <the {m}/the {m}/it> {is} {v}"),
    ("the {m} {k} {is} {v}", "<the {m}/the {m}/that> {k} {is} {v}"),
    ("the {m} {is} {v} {k}", "<//it {is} /the {m} {is} >{v} {k}"),
)
_LINKS = (" and ", " and ", ", and ", ", but ", " but ", ", while ", " whereas ", ", ")
_THINGS = (
    "<small/private/free/family/public/> <charity/school/bakery/shipping firm/choir/festival/magazine>;"
    "<simple/fast/portable/new/> <tool/library/format/protocol/board game/sensor>;<folk/jazz/dance> <group/duo>;"
    "<coastal/market/mining> <town/village>;<form/kind/type> of <loan/cheese/insurance/pottery>"
)
_DETAILS = (
    "<from/in/near/based in> {city};<from/in> {country};for <children/small firms/{job}s/reading maps>;"
    "that <stores/sells/checks/repairs> <records/boats/invoices/old clocks>;<run/made/founded> by {person}"
)
_ASIDES = (
    "It was <started/renamed/sold> in {year}.;{person} <joined/left/visited> in {month}.;"
    "{company} <opened an office/bought land> in {city}.;The <board/council> meets {frequency}.;"
    "{person} <wrote/approved> the <report/plan>."
)


class Sentences(Values):
    def examples(self, count: int) -> Iterator[Example]:
        for _ in range(count):
            yield self.example(*(self.series() if self.random() < 0.75 else self.definition()))

    def example(self, sentence: str, question: str, answer: str) -> Example:
        parts = [self.filled(self.one_of(_ASIDES), self.value) for _ in range(self.randrange(4))]
        parts.insert(self.randint(0, len(parts)), sentence[0].upper() + sentence[1:])
        text = self.choice(["", f"{SECTION_MARK}\n\n"]) + " ".join(parts)
        return Example(text, question, answers=(answer,), extra={"source": "synthetic"})

    def series(self) -> tuple[str, str, str]:
        kind, key = self.choice(list(_MEASURES)), self.choice([*_KEYS, "year", "year"])
        slots, word = (
            {"m": self.one_of(_MEASURES[kind]), "is": self.one_of("was;was;is")},
            self.one_of(_KEYS[key]),
        )
        pairs = {f"{word} {self.value(key)}": self.value(kind) for _ in range(self.choice([2, 2, 3]))}
        first, later = self.choice(_CLAUSES)
        clauses = [
            self.one_of(later if number else first).format(k=k, v=v, **slots)
            for number, (k, v) in enumerate(pairs.items())
        ]
        asked, opener = self.choice(list(pairs)), "Who" if kind == "person" else "What"
        question = self.one_of(f"{opener} {{is}} the {{m}} {{k}}?;" * 3 + "The {m} {k} {is} ___.;{m} {k}")
        sentence = self.choice(_LINKS).join(filter(None, [", ".join(clauses[:-1]), clauses[-1]]))
        return f"{sentence}.", question.format(k=asked, **slots), pairs[asked]

    def definition(self) -> tuple[str, str, str]:
        name = self.filled(self.one_of("{brand};{name};The {last}s;The {brand}"), self.value)
        meaning = " ".join(
            f"a {self.one_of(_THINGS)} {self.filled(self.one_of(_DETAILS), self.value)}".split()
        )
        return f"{name} {self.one_of('is;is;was')} {meaning}.", f"What is {name}?", meaning
