"""Answer a question from documents: retrieve passages, rank their candidates, and merge the evidence."""

import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import numpy as np

from entityrank.data.example import Document, Example, find_blanks, guess_language
from entityrank.data.fields import as_text
from entityrank.data.hashing import text_hash
from entityrank.data.limits import MOST_QUESTION_CHARACTERS
from entityrank.data.reading import OnBad
from entityrank.errors import InputError
from entityrank.learners.loading import load_scorer
from entityrank.learners.scorer import Scorer
from entityrank.qa.answers import Answers
from entityrank.qa.index import Hit, Index, is_index
from entityrank.qa.indexing import Sources, build_index, flattened
from entityrank.qa.layout import Layout
from entityrank.qa.merging import log_shares, merge
from entityrank.qa.quoting import quoted
from entityrank.qa.reading import read_passages

MIN_PROBABILITY = 0.15
PASSAGES = 5
_STORY_CHARACTERS = 8000  # a blank's model learnt from whole stories, so its passages grow to about one
_LEAST_LOG_SHARE = np.log(0.01)  # a passage far behind the best is not worth reading
_YES_OR_NO = re.compile(
    r"(is|are|was|were|do|does|did|has|have|had|can|could|will|would|should|must)(n['’]t)? (?!.*\b(or|wh\w+|how)\b)",
    re.IGNORECASE,
)


def ask(
    question: str,
    *documents: Sources | Index,
    text: str | None = None,
    model: str | Path | Scorer | None = None,
    min_probability: float = MIN_PROBABILITY,
    top: int = 5,
    passages: int = PASSAGES,
    format: str | None = None,
    on_bad: OnBad = None,
) -> Answers:
    """Answer from files, folders, archives and `Document`s, from one index, or from a `text`.

    The model is `zh` for Chinese, `news` for a blank and `wh` for any other question, unless `model` gives one.
    It reads up to `passages` passages, and the `top` answers are returned.

    >>> ask("___ bought a ship.", text="Ann Lee sold the mill. Bob Roe bought a ship.").answer
    'Bob Roe'
    """
    question = _checked(question)
    if not 0 <= min_probability <= 1:
        raise InputError(f"the least probability must be from 0 to 1, such as 0.3, not {min_probability}")
    if top < 1 or passages < 1:
        raise InputError(f"`top` and `passages` must be 1 or more, not {top} and {passages}")
    model = model_for(question) if model is None else model
    scorer = _scorer(model)
    given = [] if text is None else [Document("text", as_text(text, "the text") and text)]
    index = _index([*flattened(documents), *given], format, on_bad)
    hits = retrieve(index, question, passages)
    name = type(model).__name__ if isinstance(model, Scorer) else str(model)
    if not hits:
        note = "No document shares a word with the question."
        return Answers(text_hash(question), question, name, (), 1.0, min_probability, note, index.unreadable)
    layouts = [Layout(hit.passage) for hit in hits]
    readings = read_passages(
        scorer, [Example(each.text, question, language=guess_language(question)) for each in layouts]
    )
    merged, none = merge(readings, log_shares([hit.score for hit in hits]))
    ranking = tuple(quoted(each, layouts, readings) for each in merged[:top])
    return Answers(
        text_hash(question), question, name, ranking, none, min_probability, _note(question), index.unreadable
    )


def _checked(question: str) -> str:
    question = as_text(question, "the question")
    if len(question) > MOST_QUESTION_CHARACTERS:
        raise InputError(
            f"the question is over the limit of {MOST_QUESTION_CHARACTERS:,} characters; "
            "give the question first, and then the documents"
        )
    if not any(map(str.isalnum, question)):
        raise InputError(f"the question {question!r:.60} has no words; write some around the blank")
    return Example(".", " ".join(question.split())).question


def model_for(question: str) -> str:
    if guess_language(question) == "zh":
        return "zh"
    return "news" if find_blanks(question) else "wh"


def retrieve(index: Index, question: str, count: int = PASSAGES) -> list[Hit]:
    """The passages worth reading. A lone passage is read even if it shares no word with the question."""
    blanks = find_blanks(question)
    words = "".join(f"{question[:start]} {question[end:]}" for start, end in blanks) or question
    hits = index.search(words, count, widen_to=_STORY_CHARACTERS if blanks else 0)
    if not hits:
        return [Hit(index.passage(0), 1.0)] if len(index) == 1 else []
    shares = log_shares([hit.score for hit in hits])
    return [hit for hit, share in zip(hits, shares, strict=True) if share >= shares[0] + _LEAST_LOG_SHARE]


def _scorer(model: str | Path | Scorer) -> Scorer:
    if isinstance(model, Scorer):
        return model
    return load_scorer(model) if Path(model).exists() else _shipped(str(model))


_shipped = cache(load_scorer)


def _index(documents: Iterable[object], format: str | None, on_bad: OnBad) -> Index:
    match documents:
        case [Index() as index]:
            return index
        case [str() | Path() as folder] if is_index(folder):
            return Index.load(folder)
    return build_index(documents, format=format, on_bad=on_bad)  # type: ignore[arg-type]


def _note(question: str) -> str:
    if not find_blanks(question) and _YES_OR_NO.match(question):
        return "Answers are words of the text, never yes or no: read the evidence."
    return ""
