"""Decide which names in a passage mean the same entity."""

from collections.abc import Iterable
from functools import lru_cache

from entityrank.text.word_lists import FUNCTION_WORDS, INSTITUTIONS, NAME_ENDINGS, QUALIFIERS, SAME_PLACE

Key = tuple[str, ...]

_PLACES = {
    tuple(name.split()): tuple(group.split(",")[0].split())
    for group in SAME_PLACE
    for name in group.split(", ")
}
# The ending of a people's name, and what their country has in its place.
_PEOPLE_ENDINGS = (
    ("an", ("a", "", "o", "e", "as")),
    ("ian", ("", "y", "e", "a")),
    ("ese", ("", "a")),
    ("i", ("",)),
)
_VARIANT, _ABBREVIATION, _ENDING, _BEGINNING = range(4)  # short forms, the most trusted first


class Chains:
    """The entities that a passage's names refer to. Looking up a further name changes nothing.

    >>> chains = Chains(["Ada King", "Peru", "King"])
    >>> chains.find("King") == chains.find("Ada King") != chains.find("Peruvian")
    True
    """

    def __init__(self, names: Iterable[str]) -> None:
        keys = {key: order for order, key in enumerate(dict.fromkeys(map(name_key, names)))}
        self._chains: dict[Key, Key] = {}
        self._short_forms: dict[Key, tuple[int, int, Key]] = {}
        for key in sorted(keys, key=lambda key: (-len(key), len(key[-1]))):
            self._chains[key] = chain = self._stands_for(key) or key
            for rank, form in _short_forms(key):
                # "Leeds" after "Leeds United" is the club; before it, the city.
                if rank == _BEGINNING and keys.get(form, len(keys)) < keys[key]:
                    continue
                claim = rank, keys[key], chain
                self._short_forms[form] = min(claim, self._short_forms.get(form, claim))

    def find(self, name: str) -> Key | None:
        """The chain that a name belongs to, or None if it names nothing in the passage."""
        key = name_key(name)
        if key in self._chains:
            return self._chains[key]
        shorter = (self._chains.get(form) for _, form in _short_forms(key))
        return self._stands_for(key) or next(filter(None, shorter), None)

    def _stands_for(self, key: Key) -> Key | None:
        for form in (key, *_base_forms(key)):
            if form in self._chains:
                return self._chains[form]
        found = self._short_forms.get(key)
        return found[-1] if found else None


@lru_cache(maxsize=1 << 16)
def name_key(name: str) -> Key:
    """A name without its case, punctuation, article or legal ending."""
    words = [
        word for word in name.lower().replace(".", "").replace("-", " ").split() if word not in (",", "'s")
    ]
    if len(words) > 1 and words[0] == "the":
        del words[0]
    if len(words) > 1 and words[-1] in NAME_ENDINGS:
        del words[-1]
    key = tuple(words) or (name,)
    return _PLACES.get(key) or _PLACES.get((*key[:-1], key[-1].removesuffix("s"))) or key


@lru_cache(maxsize=1 << 16)
def _base_forms(key: Key) -> tuple[Key, ...]:
    """What a plural or a people's name may come from."""
    *front, word = key
    singular = word.removesuffix("s")
    bases = [singular] if singular != word else []
    for ending, replacements in _PEOPLE_ENDINGS:
        if singular.endswith(ending) and len(singular) >= len(ending) + 3:
            bases += [singular.removesuffix(ending) + replacement for replacement in replacements]
    return tuple((*front, base) for base in bases)


@lru_cache(maxsize=1 << 16)
def _short_forms(key: Key) -> tuple[tuple[int, Key], ...]:
    """The shorter names that may stand for this one. Of two claims to a form, the lower rank wins, then
    the name mentioned first."""
    forms: list[tuple[int, Key]] = []
    if len(key) == 1:
        return tuple((_VARIANT, form) for form in _base_forms(key))
    content = [word for word in key if word not in FUNCTION_WORDS]
    for words in (key, content, content[:-1] if "and" in key else ()):
        if len(words) > 1:
            forms.append((_ABBREVIATION, ("".join(word[0] for word in words),)))
    if len(content) == 2 and key[1] == "of":
        forms.append((_ABBREVIATION, (content[1], content[0])))
    if len(key) > 2:
        forms.append((_ABBREVIATION, (key[0], key[-1])))
    for cut in range(1, len(key)):
        if key[cut - 1] not in QUALIFIERS and key[cut - 1] not in FUNCTION_WORDS:
            forms.append((_ENDING, key[cut:]))
        if cut > 1 or not (key[-1] in INSTITUTIONS or key[0] in QUALIFIERS or is_people(key[0])):
            forms.append((_BEGINNING, key[:cut]))
    return tuple(forms)


def is_people(word: str) -> bool:
    """Whether a word looks like a nationality."""
    word = word.lower().replace(".", "")
    if word.endswith(("ans", "ats")):
        word = word[:-1]
    return (word,) in _PLACES or (len(word) > 5 and word.endswith(("ian", "ese", "ean", "can")))
