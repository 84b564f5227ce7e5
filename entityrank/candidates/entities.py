"""Candidates for a blank in raw text: its entities and values, each with its aliases and mentions."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from entityrank.candidates.aliases import Chains, Key, name_key
from entityrank.candidates.annotation import annotate
from entityrank.candidates.entity_mentions import ADDRESS, RawText, find_mentions
from entityrank.candidates.finders import Finder
from entityrank.data.example import ENTITY_MARKER, Candidate, Example
from entityrank.text.normalization import plain_spelling
from entityrank.text.values import VALUE_TYPES, Mention, value_key, value_type

_PLACE_TYPES = ("GPE", "LOC")
_NAMED_AFTER_PLACES = ("ORG", "FAC", "EVENT", "LAW")


def with_entities(examples: Sequence[Example], pipeline: str) -> list[Example]:
    """Give candidates to the questions that have none, and aliases to those given by name alone."""
    passages = dict.fromkeys((e.passage, e.tokenized, e.language) for e in examples if e.candidates is None)
    unmarked = [key for key in passages if not ENTITY_MARKER.search(key[0])]
    mentions = find_mentions([RawText(*key) for key in unmarked], pipeline, skim=True)
    found = {key: Entities(key[0], each).candidates for key, each in zip(unmarked, mentions, strict=True)}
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
    >>> Entities(text, [Mention((0, 8), "PERSON"), Mention((15, 19), "")]).candidates
    (Candidate(name='Ada King', aliases=('King',), mentions=((0, 8), (15, 19)), kind='PERSON'),)
    """

    def __init__(self, text: str, mentions: Sequence[Mention]) -> None:
        written = [" ".join(text[slice(*mention.span)].split()) for mention in mentions]
        names = [
            (name, mention.entity_type)
            for name, mention in zip(written, mentions, strict=True)
            if _is_name(mention.entity_type)
        ]
        self._chains = Chains(plain_spelling(name) for name, _ in names)
        types: dict[Key, list[str]] = {}
        for name, entity_type in names:
            types.setdefault(name_key(plain_spelling(name)), []).append(entity_type)
        self._types = {key: _commonest(found) for key, found in types.items()}
        members: dict[Key, list[tuple[str, Mention]]] = {}
        for name, mention in zip(written, mentions, strict=True):
            members.setdefault(self._key(name, mention.entity_type), []).append((name, mention))
        self._by_key = {key: _candidate(found) for key, found in members.items()}
        self.candidates = tuple(self._by_key.values())

    def find(self, name: str, entity_type: str = "") -> Candidate | None:
        """The candidate that a name from elsewhere means."""
        return self._by_key.get(self._key(name, entity_type))

    def _key(self, name: str, entity_type: str) -> Key:
        if not _is_name(entity_type):
            return "", *((name,) if entity_type == ADDRESS else value_key(name))
        key = name_key(plain_spelling(name))
        chain = self._chains.find(plain_spelling(name)) or key
        is_namesake = self._types.get(key) in _PLACE_TYPES and self._types.get(chain) in _NAMED_AFTER_PLACES
        return key if is_namesake and len(chain) > len(key) else chain  # Leeds is not Leeds Hospital


def _is_name(entity_type: str) -> bool:
    return entity_type not in VALUE_TYPES and entity_type != ADDRESS


def _commonest(types: Sequence[str]) -> str:
    return next((entity_type for entity_type, _ in Counter(types).most_common() if entity_type), "")


def _candidate(members: Sequence[tuple[str, Mention]]) -> Candidate:
    """Named by its fullest spelling; by a country's rather than its people's."""
    name, fullest = max(members, key=lambda member: (member[1].entity_type != "NORP", member[0].count(" ")))
    aliases = tuple(dict.fromkeys(alias for alias, _ in members if alias != name))
    # A surname alone often passes for a firm or a town.
    entity_type = (
        fullest.entity_type
        if fullest.entity_type == "PERSON" and " " in name
        else _commonest([s.entity_type for _, s in members])
    )
    return Candidate(name, aliases, tuple(mention.span for _, mention in members), entity_type)


def _completed(example: Example) -> tuple[Candidate, ...]:
    """Given candidates, with the types of values, and with the short forms that the passage uses."""
    given = [c if c.kind else replace(c, kind=value_type(c.name)) for c in example.candidates or ()]
    bare = {c.name for c in given if c.mentions is None and not c.aliases and _is_name(c.kind)}
    if not any(" " in name for name in bare):
        return tuple(given)
    words = RawText(example.passage, example.tokenized, example.language)
    mentions = [mention for mention in find_mentions([words])[0] if not mention.entity_type]
    names = dict.fromkeys(" ".join(words.text[slice(*mention.span)].split()) for mention in mentions)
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


ENTITIES = Finder(
    lambda examples, parser, components: annotate(with_entities(examples, parser.pipeline)),
    uses_pipeline=True,
)
