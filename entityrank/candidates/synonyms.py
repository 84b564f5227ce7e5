"""Ways that a document says a question's words other than by spelling them: initials, defined terms and signs."""

import re
from difflib import get_close_matches
from functools import cached_property

import numpy as np

from entityrank.candidates.word_matches import WordMatches
from entityrank.text import arrays
from entityrank.text.arrays import FIRST_WORD, Floats, Lexicon, Tokens, is_content, spellings
from entityrank.text.structure import DEFINED_TERM

_LIKENESS = 0.9
_LEAST_COSINE, _LEAST_NAME_COSINE, _FULL_COSINE = 0.3, 0.6, 0.85
_WORD = re.compile(r"\w+(?:[-&*.]\w+)*")
_ACRONYM = re.compile(r"[A-Z](?:&?[A-Z]){1,5}s?")
_NAME_REACH = 14  # tokens before a definition's bracket
_SIGNS = {
    re.compile(word): re.compile(sign)
    for word, sign in {
        "sign(?:s|ed|ature|atory)?": r"/[sS]/|\bBy(?=:)",
        "e-?mail|contact": r"\w@\w",
        "link|url|website": r"https?://|www\.",
        "(?:tele)?phone|call": r"\b(?:Tel|Telephone|Phone|Mobile)\b",
        "cop(?:y|ied)": r"\bC[cC](?=:)",
        "sent|sender": r"\bFrom(?=:)",
        "percent(?:age)?|share|proportion": "%",
        "number": r"\bNo\.|#",
        "quarter(?:ly)?": r"\bQ[1-4]\b|(?i:(?<=three )months|(?<=13 )weeks)",
        "half": r"\bH[12]\b|(?i:(?<=six )months|(?<=26 )weeks)",
        "fiscal": r"\bFY",
        "year(?:ly)?|annual(?:ly)?": r"(?<=per )annum",
    }.items()
}


def likeness(cosines: Floats, asked: Tokens, tokens: Tokens) -> Floats:
    """Two names of one sort, such as `France` and `Spain`, have like vectors and are no match."""
    is_name = (asked["traits"] & (arrays.CAPITAL | arrays.NUMBER) > 0) & (asked["start"] > 0)
    are_names = is_name[:, None] & (tokens["traits"] & arrays.CAPITAL > 0)
    least = np.where(are_names, np.float32(_LEAST_NAME_COSINE), np.float32(_LEAST_COSINE))
    return ((cosines - least) / (_FULL_COSINE - least)).clip(0, 1) * np.float32(_LIKENESS)


class Phrasing:
    """One passage's spellings, worked out when a question first needs them."""

    def __init__(self, text: str, tokens: Tokens) -> None:
        self._text, self._tokens = text, tokens

    def respelt(self, question: str, tokens: Tokens, vocabulary: Lexicon) -> str:
        """The question with the passage's capitals if it has none, and its spelling of a word that is a slip.

        Thus "who wrote tsne" is read as "who wrote t-SNE".
        """
        is_unknown = vocabulary.look_up(tokens)["term"] < FIRST_WORD
        lacks_capitals = question[1:].islower()
        for token, unknown in zip(tokens[::-1], is_unknown[::-1], strict=True):
            word = question[token["start"] : token["end"]]
            if token["traits"] & (arrays.NOT_CONTENT | arrays.NUMBER) or not (unknown or lacks_capitals):
                continue
            if (key := word.lower()) not in self._spellings and unknown and len(key) > 4:
                near = [other for other in self._spellings if other[:2] == key[:2]]
                key = next(iter(get_close_matches(key, near, 1, 0.85)), key)
            if word.islower() or key != word.lower():
                question = (
                    question[: token["start"]] + self._spellings.get(key, word) + question[token["end"] :]
                )
        return question

    def widened(self, words: WordMatches, question: str, asked: Tokens) -> WordMatches:
        """`words`, with these other ways to say them counted as alike."""
        alike, said = words.alike, spellings(question, asked[words.places])
        content, initials = self._initials
        for row, word in enumerate(said):
            if _ACRONYM.fullmatch(word):
                for found in re.finditer(re.sub("[&s]", "", word).lower(), initials):
                    places = content[found.start() : found.end()]
                    if self._tokens["traits"][places[0]] & arrays.CAPITAL:
                        alike[row, places] = alike[row, places].clip(_LIKENESS)
            for asking, sign in _SIGNS.items():
                if asking.fullmatch(word.lower()):
                    places = self._token_at([found.start() for found in sign.finditer(self._text)])
                    alike[row, places] = alike[row, places].clip(_LIKENESS)
        asked_initials = "".join(word[0] for word in said).lower()
        for acronym, written in self._acronyms.items():
            if len(acronym) > 2 and (row := asked_initials.find(acronym)) >= 0:
                spelt = slice(row, row + len(acronym))
                alike[spelt, written] = alike[spelt, written].clip(_LIKENESS)
        if self._definitions:
            # A text that uses a word itself does not mean it by a defined term: `Seller` is not `buyer`.
            used = np.ix_(words.same.any(axis=1), np.concatenate([uses for _, uses in self._definitions]))
            alike[used] = words.same[used]
        for name, uses in self._definitions:
            rows = np.flatnonzero(words.same[:, name].any(axis=1))[:, None]
            alike[rows, uses] = alike[rows, uses].clip(_LIKENESS)
        return words

    def _token_at(self, offsets: list[int]) -> np.ndarray:
        return self._tokens["end"].searchsorted(offsets, "right")

    @cached_property
    def _spellings(self) -> dict[str, str]:
        """From a word in lower case, with or without its inner marks, to its least capitalised spelling."""
        found = sorted({*_WORD.findall(self._text), *re.findall(r"\w+", self._text)})
        return {key: word for word in found for key in (re.sub(r"\W", "", word.lower()), word.lower())}

    @cached_property
    def _initials(self) -> tuple[np.ndarray, str]:
        content = np.flatnonzero(is_content(self._tokens))
        return content, "".join(
            self._text[start].lower()[0] for start in self._tokens["start"][content].tolist()
        )

    @cached_property
    def _acronyms(self) -> dict[str, list[int]]:
        found = list(re.finditer(r"\b[A-Z]{3,5}\b", self._text))
        places: dict[str, list[int]] = {}
        for acronym, place in zip(
            found, self._token_at([each.start() for each in found]).tolist(), strict=True
        ):
            places.setdefault(acronym[0].lower(), []).append(place)
        return places

    @cached_property
    def _definitions(self) -> list[tuple[np.ndarray, np.ndarray]]:
        """For `Acme Corp. ("Employer")`, the capitalised tokens of the name, and every `Employer`."""
        tokens, definitions, earliest = self._tokens, [], 0
        is_capital = tokens["traits"] & (arrays.CAPITAL | arrays.STOP) == arrays.CAPITAL
        for found in DEFINED_TERM.finditer(self._text):
            bracket, term = self._token_at([found.start(), found.end("term") - 1]).tolist()
            name = np.arange(max(bracket - _NAME_REACH, earliest), bracket)
            uses = np.flatnonzero(is_capital & (tokens["word"] == tokens["word"][term]))
            definitions.append((name[is_capital[name]], uses))
            earliest = term + 1
        return definitions
