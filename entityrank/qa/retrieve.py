"""The text that a model of documents reads for a question: a short document whole, or else the best passages."""

import re
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from entityrank._runtime.hashes import word_hash
from entityrank.features.statistics.vocabulary import Vocabulary
from entityrank.features.statistics.word_vectors import WordVectors
from entityrank.qa.index import Index
from entityrank.qa.index.terms import terms_of
from entityrank.qa.layout import Joined, Layout
from entityrank.qa.subjects import Subject, subject_words
from entityrank.text.answer_types import ANY, wanted_type
from entityrank.text.arrays import FIRST_WORD, Floats, Ints
from entityrank.text.structure import SECTION_MARK
from entityrank.text.thesaurus import paraphrases, stems_of

_WORD = re.compile(r"[^\W_]+")
_WHOLE_CHARACTERS = 1800  # for each passage that may be read: documents this short are read whole
_MOST_COMPARED, _BEST_COMPARED = (
    150,
    20,
)  # by meaning: all of so many passages, or else the best by their words
_PARAPHRASE = 0.6  # what it counts, beside the word itself
_LEAST_COSINE, _FULL_COSINE = 0.3, 0.85
_FOR_TYPE = 1.0  # in standard deviations, for a passage that may hold the type of answer wanted


class Meanings:
    """A model's word vectors, as retrieval uses them."""

    def __init__(self, vocabulary: Vocabulary, vectors: WordVectors) -> None:
        self._order = np.argsort(vocabulary.words)
        self._hashes, self._idf = vocabulary.words[self._order], vocabulary.idf.astype(np.float32)
        self._vectors = vectors.unit[FIRST_WORD:]
        self._words_of = lru_cache(maxsize=2000)(self._look_up)

    def compare(self, question: str, texts: Sequence[str]) -> list[Floats]:
        """For each text: how well it matches the question's words one by one, and the cosine of the two as wholes."""
        asked, words = self._look_up(question), list(map(self._words_of, texts))
        cosines = [(self._vectors[asked] @ self._vectors[each].T).max(axis=1, initial=0) for each in words]
        alike = ((np.array(cosines) - _LEAST_COSINE) / (_FULL_COSINE - _LEAST_COSINE)).clip(0, 1)
        rarity = self._idf[asked] * np.log1p(len(texts) / (1 + alike.sum(axis=0)))
        return [alike @ rarity, np.array(list(map(self._gist, words))) @ self._gist(asked)]

    def _look_up(self, text: str) -> Ints:
        hashes = np.array(list(filter(None, map(_content_hash, set(_WORD.findall(text.lower()))))), np.int64)
        hashes.sort()
        places = self._hashes.searchsorted(hashes).clip(max=len(self._hashes) - 1)
        return self._order[places[self._hashes[places] == hashes]]

    def _gist(self, words: Ints) -> Floats:
        total = self._idf[words] @ self._vectors[words]
        return total / max(np.linalg.norm(total), np.float32(1e-6))


meanings_of = lru_cache(maxsize=4)(Meanings)


def joined_for(
    index: Index, question: str, count: int, meanings: Meanings, subject: Subject
) -> Joined | None:
    """Passages of the subject's documents, or of any, each under a line that gives its place.

    That line has the passage's headings, and the question's words that name its document's subject.
    """
    among = np.concatenate(subject.documents) if subject.documents else np.arange(len(index))
    numbers = (
        among.tolist()
        if _are_short(index, among, count)
        else _best(index, question, count, meanings, among, subject)
    )
    if not numbers:
        return None
    numbers = _without_needless_navigation(index, question, numbers)
    layouts, own = (
        [Layout(index.passage(n)) for n in sorted(numbers)],
        list(map(index._documents.holding, sorted(numbers))),
    )
    subjects = {each: " ".join(subject_words(index, each, question, subject)) for each in set(own)}
    leads = [
        " / ".join(
            filter(None, [subjects[each], *(h for block in layout.blocks[:1] for h in block.headings)])
        )
        for each, layout in zip(own, layouts, strict=True)
    ]
    return Joined(layouts, [f"{SECTION_MARK}{lead.replace('.', '')}\n\n" for lead in leads])


def _without_needless_navigation(index: Index, question: str, numbers: list[int]) -> list[int]:
    """Menus and hidden slides are read only for a word of the question that the other passages lack."""
    body = [number for number in numbers if not index._is_navigation(number)]
    if len(body) in (0, len(numbers)):
        return numbers
    lacked = [
        holders for holders in map(index._holders, terms_of(question)) if not np.isin(body, holders).any()
    ]
    return [number for number in numbers if number in body or any(number in each for each in lacked)]


def _are_short(index: Index, numbers: Ints, count: int) -> bool:
    if len(numbers) > 3 * count:
        return False
    return len(numbers) <= count or sum(map(len, index._texts(numbers))) <= count * _WHOLE_CHARACTERS


def _best(
    index: Index, question: str, count: int, meanings: Meanings, among: Ints, subject: Subject
) -> list[int]:
    """The best passages by words and by meaning, with the opening of the best document, which names its parties."""
    scores = _word_scores(index, question)[among]
    if index._documents.holding(among[0]) == (document := index._documents.holding(among[-1])):
        # A document seldom repeats the words that name its subject.
        words = subject_words(index, document, question, subject)
        question = _WORD.sub(lambda word: word[0] * (word[0] not in words), question)
        scores = 0.25 * scores + 0.75 * _word_scores(index, question)[among]
    if len(among) > _MOST_COMPARED:
        best = np.argpartition(-scores, _BEST_COMPARED)[:_BEST_COMPARED]
        best = np.sort(best[scores[best] > 0])
        among, scores = among[best], scores[best]
    if not len(among):
        return []
    texts = index._texts(among)
    merit = sum(
        (each - each.mean()) / (each.std() + 1e-6) for each in (scores, *meanings.compare(question, texts))
    )
    if (wanted := wanted_type(question)) is not ANY:
        merit += _FOR_TYPE * np.array([bool(re.search(wanted.sign, text)) for text in texts])
    numbers = among[np.argsort(-merit, kind="stable")].tolist()
    opening = index._documents.holding(numbers[0]).start
    return list(dict.fromkeys([*numbers[: count - 1 or 1], opening, *numbers]))[:count]


def _word_scores(index: Index, question: str) -> Floats:
    """BM25, in which a paraphrase may stand in for some of the question's words."""
    scores, words = index._scores(question), _WORD.findall(question)
    for run, ways in paraphrases(stems_of(words)):
        best = np.zeros(len(index), np.float32)
        for way in (way for way in ways if all(stem in index._data.terms for stem in way)):
            np.maximum(best, np.min([index._term_scores([stem]) for stem in way], axis=0), out=best)
        own = index._term_scores(terms_of(" ".join(words[run.start : run.stop])))
        scores += (_PARAPHRASE * best - own).clip(0)
    return scores


@lru_cache(maxsize=100_000)
def _content_hash(word: str) -> int:
    return word_hash(word) if word.isalpha() and terms_of(word) else 0
