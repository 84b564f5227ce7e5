"""Candidates for a blank in raw text: its entities and values, each with its aliases and mentions."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from entityrank.candidates.aliases import Chains, Key, name_key
from entityrank.candidates.entity_mentions import ADDRESS, Words, spot_with_rules, spot_with_spacy
from entityrank.candidates.names import Casing
from entityrank.candidates.values import VALUE_TYPES, Spot, value_key, value_kind
from entityrank.data.example import ENTITY_MARKER, Candidate, Example
from entityrank.text.lexicon import plain_spelling

_PLACE_TYPES = ("GPE", "LOC")
_NAMED_AFTER_PLACES = ("ORG", "FAC", "EVENT", "LAW")


def with_entities(examples: Sequence[Example], pipeline: str) -> list[Example]:
    """Give candidates to the questions that have none, and aliases to those given by name alone."""
    passages = dict.fromkeys((e.passage, e.tokenized, e.language) for e in examples if e.candidates is None)
    unmarked = [key for key in passages if not ENTITY_MARKER.search(key[0])]
    spots = spot_with_spacy([Words(*key) for key in unmarked], pipeline)
    found = {key: Entities(key[0], each).candidates for key, each in zip(unmarked, spots, strict=True)}
    return [
        replace(
            e,
            candidates=found.get((e.passage, e.tokenized, e.language))
            if e.candidates is None
            else _completed(e),
        )
        for e in examples
    ]


class Entities:
    """A passage's mentions, merged into `candidates`.

    >>> text = "Ada King left. King wept."
    >>> Entities(text, [Spot((0, 8), "PERSON"), Spot((15, 19), "")]).candidates
    (Candidate(name='Ada King', aliases=('King',), mentions=((0, 8), (15, 19)), kind='PERSON'),)
    """

    def __init__(self, text: str, spots: Sequence[Spot]) -> None:
        written = [" ".join(text[slice(*spot.span)].split()) for spot in spots]
        names = [(name, spot.kind) for name, spot in zip(written, spots, strict=True) if _is_name(spot.kind)]
        self._chains = Chains(plain_spelling(name) for name, _ in names)
        kinds: dict[Key, list[str]] = {}
        for name, kind in names:
            kinds.setdefault(name_key(plain_spelling(name)), []).append(kind)
        self._kinds = {key: _commonest(found) for key, found in kinds.items()}
        members: dict[Key, list[tuple[str, Spot]]] = {}
        for name, spot in zip(written, spots, strict=True):
            members.setdefault(self._key(name, spot.kind), []).append((name, spot))
        self._by_key = {key: _candidate(found) for key, found in members.items()}
        self.candidates = tuple(self._by_key.values())

    def find(self, name: str, kind: str = "") -> Candidate | None:
        """The candidate that a name from elsewhere means."""
        return self._by_key.get(self._key(name, kind))

    def _key(self, name: str, kind: str) -> Key:
        if not _is_name(kind):
            return "", *((name,) if kind == ADDRESS else value_key(name))
        key = name_key(plain_spelling(name))
        chain = self._chains.find(plain_spelling(name)) or key
        is_namesake = self._kinds.get(key) in _PLACE_TYPES and self._kinds.get(chain) in _NAMED_AFTER_PLACES
        return key if is_namesake and len(chain) > len(key) else chain  # Leeds is not Leeds Hospital


def _is_name(kind: str) -> bool:
    return kind not in VALUE_TYPES and kind != ADDRESS


def _commonest(kinds: Sequence[str]) -> str:
    return next((kind for kind, _ in Counter(kinds).most_common() if kind), "")


def _candidate(members: Sequence[tuple[str, Spot]]) -> Candidate:
    """Named by its fullest spelling; by a country's rather than its people's."""
    name, fullest = max(members, key=lambda member: (member[1].kind != "NORP", member[0].count(" ")))
    aliases = tuple(dict.fromkeys(alias for alias, _ in members if alias != name))
    # A surname alone often passes for a firm or a town.
    kind = (
        fullest.kind if fullest.kind == "PERSON" and " " in name else _commonest([s.kind for _, s in members])
    )
    return Candidate(name, aliases, tuple(spot.span for _, spot in members), kind)


def _completed(example: Example) -> tuple[Candidate, ...]:
    """Given candidates, with the kinds of values, and with the short forms that the passage uses."""
    given = [c if c.kind else replace(c, kind=value_kind(c.name)) for c in example.candidates or ()]
    bare = {c.name for c in given if c.mentions is None and not c.aliases and _is_name(c.kind)}
    if not any(" " in name for name in bare):
        return tuple(given)
    words = Words(example.passage, example.tokenized, example.language)
    spots = [spot for spot in spot_with_rules(words, Casing()) if not spot.kind]
    names = dict.fromkeys(" ".join(words.text[slice(*spot.span)].split()) for spot in spots)
    chains = Chains([*names, *sorted(bare)])
    claims = Counter(chains.find(c.name) for c in given if c.name.strip())
    taken = {name.casefold() for c in given for name in (c.name, *c.aliases)}
    forms: dict[Key | None, list[str]] = {}
    for name in names:
        if name.casefold() not in taken:
            forms.setdefault(chains.find(name), []).append(name)

    def with_short_forms(candidate: Candidate) -> Candidate:
        chain = chains.find(candidate.name) if candidate.name in bare else None
        if chain is None or claims[chain] > 1:
            return candidate
        return replace(candidate, aliases=tuple(forms.get(chain, ())))

    return tuple(map(with_short_forms, given))
