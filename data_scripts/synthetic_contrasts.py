"""Synthetic questions on sentences with several values of one type.

Only the wording around a value tells it from its neighbours: a label, a defined term, or its end of a range.
"""

import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from data_scripts.synthetic_sentences import Sentences
from entityrank import Example

_PATTERNS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))


class Contrasts(Sentences):
    def examples(self, count: int) -> Iterator[Example]:
        for _ in range(count):
            if self.random() < 0.6:
                # The parties to a contract come first, and are the most varied.
                yield self.example(*self.listed(self.choice(_PATTERNS["lists"] + _PATTERNS["lists"][:1])))
            else:
                yield self.example(*self.paired(self.choice(_PATTERNS["pairs"])))

    def written(self, pattern: str, slots: dict[str, str]) -> str:
        """A slot that `slots` lacks is made up, and kept there."""
        return self.filled(
            pattern, lambda name: slots.setdefault(name, self.value(_PATTERNS["slots"].get(name, name)))
        )

    def listed(self, kind: dict[str, Any]) -> tuple[str, str, str]:
        link, item, values = (
            self.choice(kind["links"]),
            self.one_of(kind["items"]),
            self.one_of(kind["values"]),
        )
        labels = self.sample(
            kind["labels"].split(";"), 2 if "and" in link or "or" in link else self.randint(2, 4)
        )
        entries = [{"l": each, "L": each.title(), "v": self.value(values)} for each in labels]
        items = [
            self.written(self.one_of(kind["items"]) if "uses" in kind else item, each) for each in entries
        ]
        last = self.choice([link, " and "]) if link == ", " else link
        sentence = self.written(self.one_of(kind["frames"]), {}).replace(
            "{}", link.join(items[:-1]) + last + items[-1]
        )
        text = sentence.replace("¶", "; ") + (link if link.isspace() else ".")
        for _ in range(self.randrange(3) if "uses" in kind else 0):
            one, other = self.sample(entries, 2)
            text += self.choice([" ", "\n\n"]) + self.written(
                self.one_of(kind["uses"]), one | {"M": other["L"]}
            )
        asked = self.choice(entries)
        return text, self.written(self.one_of(kind["questions"]), asked), asked["v"]

    def paired(self, kind: dict[str, str]) -> tuple[str, str, str]:
        values, keys, asked = (
            self.one_of(kind["values"]),
            self.one_of(kind.get("keys", "year")),
            self.choice([k for k in "ab" if k in kind]),
        )
        slots = dict(zip("abkj", [*self.two(values), *self.two(keys)], strict=True))
        sentence = self.written(self.one_of(kind["sentences"]), slots)
        return f"{sentence}.", self.written(self.one_of(kind[asked]), slots), slots[asked]

    def two(self, kind: str) -> tuple[str, str]:
        pair = self.value(kind), self.value(kind)
        return pair if pair[0] != pair[1] else self.two(kind)
