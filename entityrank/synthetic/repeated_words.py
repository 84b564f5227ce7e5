"""Questions that blank any word which the text before has used, and so need no list of candidates."""

from collections.abc import Iterable, Iterator, Sequence

from entityrank.data.example import BLANK, Document, Example
from entityrank.synthetic.books import read_books
from entityrank.synthetic.next_sentence import PASSAGE_SENTENCES
from entityrank.text.languages import get_language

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
