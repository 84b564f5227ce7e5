"""Plain questions on a few short sentences: synthetic_events.py OUTPUT COUNT SEED [UNANSWERABLE_SHARE].

The public sets have few questions this easy, so without these the trees doubt them. The patterns are model-written.
"""

import sys
from collections.abc import Iterator

from data_scripts.synthetic_values import Values
from entityrank import Example, write_examples
from entityrank.text.structure import SECTION_MARK

# A verb's plain, past and participle forms. Those that are easily confused stand together.
_VERBS = (
    "buy bought bought;sell sold sold;rent rented rented",
    "open opened opened;close closed closed;build built built",
    "approve approved approved;reject rejected rejected;sign signed signed",
    "win won won;lose lost lost;find found found",
    "make made made;design designed designed;repair repaired repaired;paint painted painted",
    "start started started;finish finished finished;check checked checked",
    "import imported imported;export exported exported;order ordered ordered;deliver delivered delivered",
)
_THINGS = "farm;barn;van;piano;kiln;hotel;bridge;tractor;clock;boat;shop;contract;trophy;cottage;pump;lamp;garage;map"
# The type of a detail, its preposition, and what asks for it.
_DETAILS = (
    *(("year", "in", "When"), ("date", "on", "When")),
    *(("country", "in", "Where"), ("state", "in", "Where"), ("price", "for", "For how much")),
)


class Events(Values):
    def examples(self, count: int, unanswerable: float) -> Iterator[Example]:
        for _ in range(count):
            things, verbs = self.sample(_THINGS.split(";"), self.randint(2, 5)), self.choice(_VERBS)
            events = [self.event(self.choice([verbs, self.choice(_VERBS)]), thing) for thing in things]
            is_left_out = self.random() < unanswerable
            (_, question, answer), told = events[0], events[is_left_out:]
            text = " ".join(sentence for sentence, *_ in self.sample(told, len(told)))
            yield Example(
                self.choice(["", *[f"{SECTION_MARK}\n\n"] * 3]) + text,
                question,
                answers=() if is_left_out else (answer,),
                unanswerable=is_left_out,
                extra={"source": "synthetic"},
            )

    def event(self, verbs: str, noun: str) -> tuple[str, str, str]:
        """A sentence, a question on it, and the answer."""
        plain, past, participle = self.one_of(verbs).split()
        who, thing = self.value(self.one_of("person;person;company")), f"{self.one_of('a;the;the')} {noun}"
        kind, preposition, asking = self.choice(_DETAILS)
        value, has_detail = self.value(kind), self.random() < 0.5
        clause = self.choice([f"{who} {past} {thing}"] * 3 + [f"The {noun} was {participle} by {who}"])
        asked = [(f"Who {past} {thing}?", who)] * 2 + [(f"___ {past} {thing}", who)]
        asked += [(f"What did {who} {plain}?", noun)]
        if has_detail:
            asked += [
                (f"{asking} did {who} {plain} {thing}?", value),
                (f"{asking} was the {noun} {participle}?", value),
                (f"The {noun} was {participle} {preposition} ___", value),
            ]
        return f"{clause}{f' {preposition} {value}' * has_detail}".rstrip(".") + ".", *self.choice(asked)


def main(output: str, count: str, seed: str, unanswerable: str = "0") -> None:
    write_examples(Events(int(seed)).examples(int(count), float(unanswerable)), output)


if __name__ == "__main__":
    main(*sys.argv[1:])
