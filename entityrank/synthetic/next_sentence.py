"""Questions that blank a word after a passage: with ten candidates as in the Children's Book Test, or any word."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from random import Random

from entityrank._runtime.hashes import text_hash
from entityrank.data.example import BLANK, Candidate, Document, Example
from entityrank.synthetic.books import Book, read_books
from entityrank.synthetic.tagger import Classes, WordRules, could_be_noun, tag_classes
from entityrank.text.languages import get_language

PASSAGE_SENTENCES = 20
CANDIDATES = 10
_BLANK_WORD = "XXXXX"
_REPEAT_SENTENCES = 5


def next_sentence_questions(
    documents: Iterable[Document], *, word_class: str, tagger: str | None, seed: int
) -> Iterator[Example]:
    """`tagger` is the spaCy pipeline that classes the words, or None for rules."""
    asked: set[int] = set()
    for book in read_books(documents):
        rules = WordRules(book.elsewhere, salt=" ".join(book.sentences[0]))
        classes = (
            tag_classes(tagger, book.sentences, rules) if tagger else map(rules.classify, book.sentences)
        )
        lines = [" ".join(words) for words in book.sentences]
        window: deque[Classes] = deque(maxlen=PASSAGE_SENTENCES)
        for number, last in enumerate(classes):
            # Editions of one work repeat most of their sentences.
            ending = hash(tuple(lines[max(number - _REPEAT_SENTENCES, 0) : number + 1]))
            is_new = ending not in asked
            if (
                is_new
                and book.can_ask(number - PASSAGE_SENTENCES, number)
                and not BLANK.search(lines[number])
            ):
                pool, spare = _candidate_pools(window, word_class)
                blanks = _blanks(book.sentences[number], last, pool, word_class, trust_tags=bool(tagger))
                if blanks and len(pool | spare) >= CANDIDATES:
                    asked.add(ending)
                    passage = "\n".join(lines[number - PASSAGE_SENTENCES : number])
                    for at in blanks:
                        yield _question(book, number, at, passage, (pool, spare), seed)
            window.append(last)


def _candidate_pools(passage: Iterable[Classes], word_class: str) -> tuple[set[str], set[str]]:
    """The passage's words of the wanted class, and those that make up the number when they are too few."""
    entities = {word for sentence in passage for word in sentence.entities.values()}
    nouns = {word for sentence in passage for word in sentence.nouns.values()} - entities
    return (entities, nouns) if word_class == "entity" else (nouns, entities)


def _blanks(
    words: Sequence[str], classes: Classes, pool: set[str], word_class: str, trust_tags: bool
) -> list[int]:
    """Where the sentence repeats a word of the pool, in the same class."""
    tagged = classes.entities | classes.openers if word_class == "entity" else classes.nouns
    return [
        at
        for at, word in enumerate(words)
        if word in pool and (at in tagged or (not trust_tags and word.islower() and could_be_noun(words, at)))
    ]


def _question(
    book: Book, number: int, at: int, passage: str, pools: tuple[set[str], set[str]], seed: int
) -> Example:
    words = book.sentences[number]
    # The order of the draw is settled by the passage, before the answer is known.
    random = Random(text_hash(f"{seed} {at} {passage}"))
    drawn = [word for pool in pools for word in random.sample(sorted(pool), min(len(pool), CANDIDATES))]
    others = [word for word in drawn if word != words[at]][: CANDIDATES - 1]
    return Example(
        passage,
        " ".join((*words[:at], _BLANK_WORD, *words[at + 1 :])),
        id=f"{book.id}-{number}-{at}",
        group=book.group,
        answers=(words[at],),
        candidates=tuple(map(Candidate, sorted((words[at], *others)))),
        tokenized=True,
    )


_PASSAGE_TOKENS = 50  # LAMBADA's passages are the fewest sentences that hold this many
_LEAST_LEAD_IN = 4
_CLAUSE_ENDS = frozenset([".", ",", "?", "!", ";", ":", "--"])


def repeated_word_questions(documents: Iterable[Document], *, last_word: bool) -> Iterator[Example]:
    """With `last_word`, as in LAMBADA, the passage is short and the question stops at the blank.

    Any clause's last word will do, since few whole sentences end in a repeated word.
    """
    stop_words, asked = get_language("en").stop_words, set()
    for book in read_books(documents):
        lines = [" ".join(words) for words in book.sentences]
        for number, words in enumerate(book.sentences):
            start = _short_start(book.sentences, number) if last_word else number - PASSAGE_SENTENCES
            pair = hash(tuple(lines[max(number - 1, 0) : number + 1]))  # editions repeat most sentences
            if not book.can_ask(start, number) or pair in asked or BLANK.search(lines[number]):
                continue
            asked.add(pair)
            passage = "\n".join(lines[start:number])
            used = set(passage.lower().split()) - stop_words
            for at, word in enumerate(words):
                if word[0].isalpha() and word.lower() in used and (not last_word or _ends_clause(words, at)):
                    yield Example(
                        passage,
                        " ".join((*words[:at], "XXXXX", *(() if last_word else words[at + 1 :]))),
                        id=f"{book.id}-{number}-{at}{'-last' * last_word}",
                        group=book.group,
                        answers=(word,),
                        tokenized=True,
                    )


def _short_start(sentences: Sequence[Sequence[str]], number: int) -> int:
    """Where the short passage before a sentence starts; negative if the book has too little before it."""
    start, tokens = number, 0
    while tokens < _PASSAGE_TOKENS and (start := start - 1) >= 0:
        tokens += len(sentences[start])
    return start


def _ends_clause(words: Sequence[str], at: int) -> bool:
    return _LEAST_LEAD_IN <= at < len(words) - 1 and words[at + 1] in _CLAUSE_ENDS
