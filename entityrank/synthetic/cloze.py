"""Make cloze questions from unlabelled text."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice

from entityrank.data.example import Document, Example, guess_language
from entityrank.errors import InputError
from entityrank.synthetic.as_written import written_questions
from entityrank.synthetic.highlights import highlight_questions, written_stories
from entityrank.synthetic.next_sentence import next_sentence_questions, repeated_word_questions
from entityrank.synthetic.nouns import noun_questions
from entityrank.text.languages import get_language
from entityrank.text.spacy_pipeline import DEFAULT_PIPELINE

_WHY_NONE = {
    "highlights": "no highlight names an entity that its article mentions; the text must keep its capitals",
    "next-sentence": "a question needs 21 sentences in a row, the first 20 with ten candidates, one of which "
    "the last repeats; give longer texts",
    "in-place": "a question needs four sentences, two of which share a noun; give longer texts",
    "any-word": "a question needs 21 sentences in a row, the last with a word of the others; give longer texts",
    "last-word": "a question needs 50 words, and then a clause that ends in one of them; give longer texts",
}
_WHY_NO_NOUNS = "no highlight has a noun of its article; for text without highlights, use --style in-place"


def make_cloze(
    documents: Iterable[Document],
    *,
    style: str = "highlights",
    anonymize: bool = False,
    as_written: bool = False,
    word_class: str = "entity",
    entities: str = "rules",
    seed: int = 0,
    limit: int | None = None,
    pipeline: str | None = None,
) -> Iterator[Example]:
    """Make synthetic cloze questions from unlabelled text.

    Parameters
    ----------
    documents : iterable of Document
    style : {"highlights", "next-sentence", "in-place", "any-word", "last-word"}
        Questions like CNN's, the Children's Book Test's or CMRC's; a blank for any word that the passage has
        used; or questions like LAMBADA's.
    anonymize : bool
        Replace a story's names by `@entityN`.
    as_written : bool
        Keep a story's text as it is, and blank dates and numbers too.
    word_class : {"entity", "noun"}
        What a next-sentence question blanks.
    entities : {"rules", "spacy"}
        How to find entities.
    seed : int
        Draws the candidates of next-sentence questions, and the nouns of in-place ones.
    limit : int, optional
        The most questions.
    pipeline : str, optional
        The spaCy pipeline's name or folder.

    Returns
    -------
    iterator of Example
        The questions on one passage come together.

    Examples
    --------
    >>> story = Document("a", "Ada King flew to Peru. King loved it.", ("King enjoys her trip",))
    >>> [(each.question, each.answers) for each in make_cloze([story])]
    [('@placeholder enjoys her trip', ('Ada King',))]
    """
    _check_choice("style", style, *_WHY_NONE)
    _check_choice("word class", word_class, "entity", "noun")
    _check_choice("way to find entities", entities, "rules", "spacy")
    if limit is not None and limit < 1:
        raise InputError(f"the limit must be at least 1, not {limit}")
    if as_written and (anonymize or style != "highlights"):
        raise InputError("--as-written goes with --style highlights only, and not with --anonymize")
    model = pipeline or DEFAULT_PIPELINE if entities == "spacy" else None
    opening = list(islice(documents := iter(documents), 1))
    documents = chain(opening, documents)
    if style == "in-place" or any(
        not get_language(guess_language(each.text)).has_capitals for each in opening
    ):
        if anonymize or as_written:
            raise InputError("--anonymize and --as-written go with English highlights only")
        if style.endswith("-word"):
            raise InputError(f"--style {style} is for English; use --style next-sentence or in-place")
        questions = noun_questions(documents, style, pipeline, seed)
        return _at_least_one(
            islice(questions, limit), _WHY_NO_NOUNS if style == "highlights" else _WHY_NONE["in-place"]
        )
    if style == "highlights":
        if word_class != "entity":
            raise InputError("highlights questions blank entities only; use --style next-sentence for nouns")
        if as_written:
            questions = written_questions(written_stories(documents), model)
        else:
            questions = highlight_questions(documents, anonymize=anonymize, recogniser=model)
    else:
        if anonymize:
            raise InputError(f"{style} questions keep their names; use --anonymize with --style highlights")
        if style == "next-sentence":
            questions = next_sentence_questions(documents, word_class=word_class, tagger=model, seed=seed)
        else:
            questions = repeated_word_questions(documents, last_word=style == "last-word")
    return _at_least_one(islice(questions, limit), _WHY_NONE[style])


def _check_choice(option: str, value: str, *choices: str) -> None:
    if value not in choices:
        raise InputError(f"{value!r} is not a {option}; choose {' or '.join(choices)}")


def _at_least_one(questions: Iterator[Example], why_none: str) -> Iterator[Example]:
    first = next(questions, None)
    if first is None:
        raise InputError(f"no question could be made: {why_none}")
    yield first
    yield from questions
