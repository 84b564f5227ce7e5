"""Answer a question from documents: retrieve passages, rank their candidates, and merge the evidence."""

import threading
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from entityrank._runtime.archive import stored_kind
from entityrank._runtime.hashes import text_hash
from entityrank._runtime.jit import kernels
from entityrank._runtime.limits import MOST_QUESTION_CHARACTERS
from entityrank.data.example import NOT_STATED, Document, Example, find_blanks, guess_language
from entityrank.data.fields import as_text
from entityrank.data.io import OnBad
from entityrank.errors import InputError
from entityrank.models import shipped_models
from entityrank.qa.answers import Answer, Answers, is_error_cell, is_yes_or_no
from entityrank.qa.defaults import MIN_PROBABILITY, PASSAGES, TOP
from entityrank.qa.index import Hit, Index, Sources, flattened, opened_index
from entityrank.qa.layout import Joined, Layout
from entityrank.qa.merge import (
    Merged,
    is_contested,
    log_shares,
    merge,
    quoted,
    source_chances,
    with_whole_list,
)
from entityrank.qa.retrieve import Meanings, joined_for, meanings_of
from entityrank.qa.subjects import Subject, find_subject
from entityrank.ranking.abstention import Status
from entityrank.ranking.load import load_scorer
from entityrank.ranking.model import ModelScorer, read_scorer
from entityrank.ranking.reading import Reading, read_passages
from entityrank.ranking.scorer import Scorer

PLAIN_CHARACTERS = 100_000  # a model reads this much in plain Python before loading numba pays
_STORY_CHARACTERS = 8000  # a blank's model learnt from whole stories, so its passages grow to about one
_LEAST_LOG_SHARE = np.log(0.01)  # a passage far behind the best is not worth reading
_BLANK_WEIGHTS = {"news": 0.4, "wh": 0.6}
_LOADING = threading.Lock()
# The short texts that wh learnt from have questions written to be hard, so it doubts everyday ones too much.
_SHORT_CHARACTERS, _ODDS_IF_SHORT = 1000, 1.7
_MOST_IF_CONTESTED = 0.6  # the probability of a winner that is only one of several documents' answers
_CONTESTED_NOTE = "Other documents give other answers: name the one that you mean."
_ERROR_NOTE = "The cell has no value: its formula failed, or was saved without its result."
_STRONGER_NOTE = "The model wh-transformer is slower, and more often sure."
_YES_OR_NO_NOTE = "This question asks for a yes or a no, which no words of the text give: read the evidence."


class Read(NamedTuple):
    """What one model made of one text, and the chance that the answer comes from there."""

    model: str
    text: Joined
    reading: Reading
    chance: float


class Inquiry(NamedTuple):
    """Answers, with what they were made from. `merged` has an entry for each of their `ranking`."""

    answers: Answers
    subject: Subject
    scorers: Mapping[str, Scorer]
    read: Sequence[Read]
    merged: Sequence[Merged]


def ask(
    question: str,
    *documents: Sources | Index,
    text: str | None = None,
    model: str | Path | Scorer | None = None,
    min_probability: float = MIN_PROBABILITY,
    top: int = TOP,
    passages: int = PASSAGES,
    format: str | None = None,
    on_bad: OnBad = None,
    compiled: bool | None = None,
) -> Answers:
    """Answer a question from documents.

    Parameters
    ----------
    question : str
        A plain question, or a statement with one blank (`___`).
    *documents : paths, Documents, or one Index
        A path is a file, a folder, an archive or a saved index. An index is first brought up to date with its files.
    text : str, optional
        A document given as a string.
    model : str, path or scorer, optional
        By default `wh`; for a blank, `news` and `wh` together; and for Chinese, `zh-wh`, or for a blank `zh`.
    min_probability : float
        The least probability of a `sure` answer. Below it, `answer` is None and the best is a `guess`.
    top, passages : int
        The most answers to return, and the most passages to read. A short document is read whole.
    format, on_bad : optional
        As for `build_index`.
    compiled : bool, optional
        Whether inner loops run compiled. By default they do once a model has read a few questions' worth of text.

    Returns
    -------
    Answers

    Examples
    --------
    >>> ask("___ bought a ship.", text="Ann Lee sold the mill. Bob Roe bought a ship.").answer
    'Bob Roe'
    """
    given = [] if text is None else [Document("text", as_text(text, "the text") and text)]
    sources = [*flattened(documents), *given]
    return inquire(question, sources, model, min_probability, top, passages, format, on_bad, compiled).answers


def inquire(
    question: str,
    documents: Sequence[Any],
    model: str | Path | Scorer | None,
    min_probability: float,
    top: int,
    passages: int,
    format: str | None = None,
    on_bad: OnBad = None,
    compiled: bool | None = None,
) -> Inquiry:
    """`ask`, for a caller that also explains."""
    question = checked_question(question)
    check_settings(min_probability, top, passages)
    scorers = _scorers(question, model)
    index = opened_index(documents, format, on_bad)
    subject = find_subject(index, _without_blank(question)) if _meanings(scorers) else Subject()
    read = _read(index, question, scorers, passages, subject, compiled)
    ranking, merged, name, no_answer = list[Answer](), list[Merged](), next(iter(scorers)), 1.0
    if read:
        names, texts, readings, chances = zip(*read, strict=True)
        merged = [each for each in merge(readings, chances, texts) if each.name != NOT_STATED]
        name = names[min((vote.reading for best in merged[:1] for vote in best.votes), default=0)]
        merged = with_whole_list(merged, readings, sum(chances)) if merged else merged
        contested = bool(merged) and index.documents > 1 and is_contested(merged, texts, readings)
        no_answer = max(1 - sum(chances), 0.0)
        if merged:
            judged = any(map(_judges_winner, scorers.values()))
            before, after = merged[0].probability, _winner_probability(merged[0], read, judged, contested)
            rest = (1 - after) / (1 - before) if after > before else after / max(before, 1e-9)
            merged = [
                each._replace(probability=rest * each.probability if place else after)
                for place, each in enumerate(merged)
            ]
            no_answer *= rest if after > before else 1
        ranking = [quoted(each, texts, readings) for each in merged[:top]]
    answers = Answers(
        id=text_hash(question),
        question=question,
        model=name,
        ranking=tuple(each.beside(index.unreadable) for each in ranking),
        no_answer_probability=None if read and read[0].reading.log_odds is None else no_answer,
        min_probability=min_probability,
        note="",
        unreadable=index.unreadable,
        snapshot=index.snapshot,
        _sources=index.sources,
    )
    note = _note(answers, subject, contested) if read else "No document shares a word with the question."
    answers = replace(answers, note=f"{note} {index.snapshot_note}".strip())
    return Inquiry(answers, subject, scorers, read, merged[:top])


def _winner_probability(winner: Merged, read: Sequence[Read], judged: bool, contested: bool) -> float:
    """Its votes' sum, corrected for what no one reading shows."""
    probability = winner.probability
    firsts = [
        vote.probability / _BLANK_WEIGHTS.get(read[vote.reading].model, 1)
        for vote in winner.votes
        if vote.candidate == read[vote.reading].reading.ranking.candidates[0]
    ]
    if len({each.model for each in read}) == len(firsts) > 1:  # a second model that agrees takes nothing away
        probability = max(probability, min(max(firsts), 1.0))
    if judged and max(len(each.text.text) for each in read) < _SHORT_CHARACTERS:
        probability = _ODDS_IF_SHORT * probability / (1 + (_ODDS_IF_SHORT - 1) * probability)
    return min(probability, _MOST_IF_CONTESTED) if contested else probability


def _judges_winner(scorer: Scorer) -> bool:
    score = scorer.model_.no_answer if isinstance(scorer, ModelScorer) else None
    return bool(score and score.right)


def _note(answers: Answers, subject: Subject, contested: bool) -> str:
    if subject.missing:
        return f"No document mentions {_quoted_names(subject.missing)}."
    if subject.doubtful:
        return f"The text that was read may not be about {_quoted_names(subject.doubtful)}."
    if is_yes_or_no(answers.question):
        return _YES_OR_NO_NOTE if answers.status is Status.UNSURE else ""
    if is_error_cell(answers.ranking):
        return _ERROR_NOTE
    if contested and answers.status is Status.UNSURE:
        return _CONTESTED_NOTE
    return _STRONGER_NOTE if answers.status is Status.UNSURE and answers.model == "wh" else ""


def _quoted_names(names: tuple[str, ...]) -> str:
    return " or ".join(f"“{name}”" for name in names)


def read_for(index: Index, question: str, model: str | Path | Scorer | None, passages: int) -> list[Read]:
    """The readings from which `ask` merges its answers. They are for fitting, so the kernels run compiled."""
    index, scorers = opened_index([index], None, None), _scorers(question, model)
    subject = find_subject(index, _without_blank(question)) if _meanings(scorers) else Subject()
    return _read(index, question, scorers, passages, subject, True)


def _read(
    index: Index,
    question: str,
    scorers: Mapping[str, Scorer],
    passages: int,
    subject: Subject,
    compiled: bool | None,
) -> list[Read]:
    """A model that learnt from joined passages reads them so, and a second model then reads the same text."""
    if not len(index):
        return []
    if meanings := _meanings(scorers):
        joined = joined_for(index, _without_blank(question), passages, meanings, subject)
        texts, shares = [joined] if joined else [], np.zeros(1)
    else:
        hits = retrieve(index, question, passages)
        texts = [Joined([Layout(hit.passage)]) for hit in hits]
        shares = log_shares([hit.score for hit in hits] or [1])
    examples, read = [each.example(question) for each in texts], []
    for name, scorer in scorers.items() if texts else ():
        scorer._characters_asked += sum(len(each.text) for each in texts)
        with kernels(compiled=scorer._characters_asked >= PLAIN_CHARACTERS if compiled is None else compiled):
            readings = read_passages(scorer, examples)
        weight = subject.chance * (_BLANK_WEIGHTS[name] if len(scorers) > 1 else 1)
        chances = (weight * chance for chance in source_chances(readings, shares))
        read += [Read(name, *each) for each in zip(texts, readings, chances, strict=True)]
    return read


def reads_joined(scorer: Scorer) -> bool:
    return (
        isinstance(scorer, ModelScorer)
        and scorer._ready_model().featurizer.feature_set.finder.reads_documents
    )


def _meanings(scorers: Mapping[str, Scorer]) -> Meanings | None:
    """The word vectors of the model that reads joined passages, if one does."""
    for scorer in filter(reads_joined, scorers.values()):
        components = scorer._ready_model().featurizer.components  # type: ignore[attr-defined]
        return meanings_of(components["vocabulary"][0], components["vectors"][0])
    return None


def check_settings(min_probability: float, top: int, passages: int) -> None:
    if not 0 <= min_probability <= 1:
        raise InputError(f"the least probability must be from 0 to 1, such as 0.3, not {min_probability}")
    if top < 1 or passages < 1:
        raise InputError(f"`top` and `passages` must be 1 or more, not {top} and {passages}")


def checked_question(question: str) -> str:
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
        return "zh" if find_blanks(question) else "zh-wh"
    return "news" if find_blanks(question) else "wh"


def retrieve(index: Index, question: str, count: int = PASSAGES) -> list[Hit]:
    """The passages worth reading. A lone passage is read even if it shares no word with the question."""
    blanks = find_blanks(question)
    hits = index.search(_without_blank(question), count, widen_to=_STORY_CHARACTERS if blanks else 0)
    if not hits:
        return [Hit(index.passage(0), 1.0)] if len(index) == 1 else []
    shares = log_shares([hit.score for hit in hits])
    return [hit for hit, share in zip(hits, shares, strict=True) if share >= shares[0] + _LEAST_LOG_SHARE]


def _without_blank(question: str) -> str:
    return "".join(f"{question[:start]} {question[end:]}" for start, end in find_blanks(question)) or question


def _scorers(question: str, model: str | Path | Scorer | None) -> dict[str, Scorer]:
    """A file in the working folder can stand for a model only if the caller names it."""
    if isinstance(model, Scorer) or (
        model is not None and (Path(model).is_file() or str(model) not in shipped_models())
    ):
        name, scorer = (
            (type(model).__name__, model) if isinstance(model, Scorer) else (str(model), load_scorer(model))
        )
        learnt: Any = isinstance(scorer, ModelScorer) and scorer._ready_model().featurizer.components.get(
            "fields"
        )
        if learnt and not learnt[0].knows(
            question
        ):  # a model from `adapt`, and a question that it did not learn
            return _scorers(question, learnt[0].fallback or None)
        return {name: scorer}
    name = model_for(question) if model is None else str(model)
    with _LOADING:  # or each thread would load its own
        return {
            each: shipped_scorer(each)
            for each in (_BLANK_WEIGHTS if model is None and name == "news" else [name])
        }


@cache
def shipped_scorer(name: str) -> Scorer:
    path = shipped_models()[name]
    return read_scorer(path) if stored_kind(path) == "model" else load_scorer(path)
