"""How published data sets lay out a record. Each layout turns one into records of the native format.

A layout is known by its keys, so it is read alike from JSON, Parquet or a Hugging Face `Dataset`.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from entityrank.data.answers import normalize_answer
from entityrank.data.example import PLACEHOLDER, with_one_blank
from entityrank.data.fields import (
    QUESTION_FIELDS,
    as_flag,
    as_list,
    as_objects,
    as_text,
    cell_list,
    is_missing,
    written_value,
    wrong_type,
)
from entityrank.errors import InputError

Record = Mapping[str, Any]
Parts = Iterator[tuple[str, Any]]  # each with its place in the record, if the record has several

OTHER_PASSAGE_NAMES = ("article", "dialogue", "supports", "passages", "entity_pages")
_MRQA_SEPARATORS = re.compile(r" ?(?:\[(?:DOC|TLE|PAR|SEP)\]\s*)+")
_HIGHLIGHT = re.compile(r"^@highlight$", re.MULTILINE)
_NO_TEXT = "…"  # a few published options were pictures
_MARCO_NO_ANSWER = "No Answer Present."


class Native(dict[str, Any]):
    """A record that needs no more unpacking."""


def layout_of(record: Any) -> Callable[[Any], Parts] | None:
    """The function that unpacks a record, or None if it is native, or is no record at all."""
    match record:
        case Native():
            return None
        case {"query": _, "entities": _, "passage": str()} if _lacks(record, "candidates"):
            return _record_query
        case {"context": _, "text": _, "answer_start": _} if _lacks(record, "answers"):
            return _annotation
        case {"context": _, "question": _, "answers": _} if "title" in record and _lacks(record, "group"):
            return _squad_question if "answer_start" in str(record["answers"]) else None
        case {"passage": _, "question": _} | {"context": _, "question": _} | {"passage": _, "query": _}:
            return None
        case {"paragraphs": _}:
            return _squad_article
        case {"qas": _, "passage": _}:
            return _record_passage
        case {"qas": _}:
            return _paragraph
        case {"header": {"dataset": _}}:
            return lambda _: iter(())  # MRQA's first line
        case {"questions": _, "options": _}:
            return _race
        case [list(), list(), _]:
            return _dream
        case {"supports": _}:
            return _wikihop
        case {"passages": _, "query": _}:
            return _ms_marco
        case {"entity_pages": _, "search_results": _}:
            return _triviaqa
        case {"Pronoun-offset": _}:
            return _gap
        case {"article": _} | {"dialogue": _} if _lacks(record, "passage"):
            return _article_or_dialogue
    return None


def multiple_choice(passage: Any, question: Any, options: Any, letter: Any, id: str) -> Native:
    """Options that repeat become one candidate, and an empty question is a bare blank."""
    if not isinstance(options, list):
        raise wrong_type("a question's options", "a list", options)
    names = [
        _NO_TEXT if is_missing(each) else " ".join(as_text(each, "an option").split()) for each in options
    ]
    by_letter = {chr(ord("A") + place): name for place, name in enumerate(names)}
    if letter is not None and (letter := str(letter).strip().upper()) not in by_letter:
        raise wrong_type("an answer", f"one of the letters {', '.join(by_letter)}", letter)
    return Native(
        id=id,
        passage=as_text(passage, "the passage"),
        question="_" if is_missing(question) else _question(question),
        answers=[] if letter is None else [{"text": by_letter[letter]}],
        candidates=list(dict.fromkeys(names)),
    )


def trivia_question(record: Record, evidence: list[Any], id: Any) -> Native:
    """TriviaQA (Joshi et al. 2017) accepts any alias of the answer, and what people answered."""
    named = {str(key).lower(): value for key, value in record.items()}
    answer = written_value(named.get("answer"))
    forms = {key.lower(): value for key, value in answer.items()} if isinstance(answer, Mapping) else {}
    answers = [each for key in ("value", "aliases", "humananswers") for each in as_list(forms.get(key))]
    return Native(
        id=id,
        passage=evidence,
        question=_question(named.get("question")),
        answers=[{"text": each} for each in answers if each != "<unk>"],  # as in the test split
    )


def _squad_article(article: Record) -> Parts:
    """SQuAD (Rajpurkar et al. 2016, 2018)."""
    paragraphs = as_objects(article["paragraphs"], "'paragraphs'")
    entries = (entry for each in paragraphs for entry in as_list(each.get("qas")))
    # To the official script an empty list means no answer, but a test file has only empty lists.
    is_labelled = any(isinstance(entry, Mapping) and entry.get("answers") for entry in entries)
    for number, paragraph in enumerate(paragraphs, 1):
        shared = {"title": article.get("title"), "labelled": is_labelled}
        yield (
            f"paragraph {number}",
            {"context": paragraph.get("context"), "qas": paragraph.get("qas"), **shared},
        )


def _paragraph(paragraph: Record) -> Parts:
    """A paragraph of SQuAD, or a line of MRQA 2019 (Fisch et al.)."""
    passage, title = as_text(paragraph.get("context"), "'context'"), paragraph.get("title")
    if "labelled" not in paragraph:
        passage = _MRQA_SEPARATORS.sub("\n\n", passage).strip()
    for number, entry in enumerate(as_objects(paragraph["qas"], "'qas'"), 1):
        answers = entry.get("answers")
        yield (
            f"question {number}",
            _native(
                {"title": title, **entry},
                id=_first(entry, "qid", "id"),
                group=title,
                passage=passage,
                question=_question(entry.get("question")),
                answers=_answer_objects(answers),
                unanswerable=entry.get("is_impossible", answers == [] and paragraph.get("labelled")),
            ),
        )


def _squad_question(record: Record) -> Parts:
    """A row of Hugging Face's SQuAD."""
    yield "", Native({**record, "group": record["title"], "question": _question(record["question"])})


def _annotation(record: Record) -> Parts:
    """A row that an annotation tool exports: the answer is the span's `text`."""
    rest = {key: value for key, value in record.items() if key != "text"}
    yield "", Native({"id": record.get("question_id"), **rest, "answers": _answer_objects(record["text"])})


def _record_passage(record: Record) -> Parts:
    """ReCoRD (Zhang et al. 2018), as its authors and SuperGLUE have it. An entity's `end` is inclusive."""
    passage = record["passage"] if isinstance(record["passage"], Mapping) else {}
    text = passage.get("text")
    candidates = _entities(text, passage.get("entities"), 1)
    for number, entry in enumerate(as_objects(record["qas"], "'qas'"), 1):
        query = {"source": record.get("source"), **entry}
        yield f"question {number}", _query(query, text, candidates, _first(entry, "idx", "id"))


def _record_query(record: Record) -> Parts:
    """A row of Hugging Face's ReCoRD, whose `end` is excluded."""
    text, id = record["passage"], _first(record, "id", "idx")
    entities = record.get("entity_spans") or as_list(cell_list(record["entities"], "|"))
    if isinstance(entities, list) and all(isinstance(each, str) for each in entities):
        candidates = [{"name": name} for name in entities]
    else:
        candidates = _entities(text, entities, 0 if "entity_spans" in record else 1)
    if isinstance(numbers := written_value(id), Mapping):
        id = numbers.get("query")
    rest = {key: value for key, value in record.items() if key not in ("entities", "entity_spans", "idx")}
    yield (
        "",
        _query(rest | {"answers": cell_list(_first(record, "answers", "answer"), "|")}, text, candidates, id),
    )


def _entities(text: Any, entities: Any, past_end: int) -> list[dict[str, Any]]:
    if not isinstance(text, str):
        raise wrong_type("the passage's 'text'", "text", text)
    mentions: dict[str, list[list[int]]] = {}
    for entity in as_objects(entities, "'entities'"):
        match entity:
            case {"start": int(start), "end": int(end)} if 0 <= start < end + past_end <= len(text):
                mentions.setdefault(text[start : end + past_end].strip(), []).append([start, end + past_end])
            case _:
                raise wrong_type("an entity", "an object with a start and an end inside the passage", entity)
    return [{"name": name, "mentions": spans} for name, spans in mentions.items() if name]


def _query(entry: Record, text: Any, candidates: list[dict[str, Any]], id: Any) -> Native:
    # The official rule also accepts an entity that differs only in case, punctuation or articles.
    answers = _answer_objects(entry.get("answers"))
    wanted = {normalize_answer(str(answer.get("text"))) for answer in answers}
    answers += [{"text": each["name"]} for each in candidates if normalize_answer(each["name"]) in wanted]
    # Spaces keep the offsets right, and leave a blank line that ends the sentence.
    passage = _HIGHLIGHT.sub(lambda marker: " " * len(marker[0]), text)
    return _native(
        entry, id=id, passage=passage, question=entry.get("query"), answers=answers, candidates=candidates
    )


def _race(record: Record) -> Parts:
    """RACE (Lai et al. 2017): an article, with lists of questions, options and answers."""
    questions, options = (cell_list(record[key], "\n") for key in ("questions", "options"))
    letters = cell_list(record["answers"], "\n") if "answers" in record else [None] * len(questions)
    if not len(questions) == len(options) == len(letters):
        raise InputError(
            f"there are {len(questions)} questions, {len(options)} lists of options and {len(letters)} answers; "
            "give as many of each"
        )
    name = str(record.get("id") or "").removesuffix(".txt")
    for number, parts in enumerate(zip(questions, options, letters, strict=True), 1):
        yield (
            f"question {number}",
            multiple_choice(record.get("article"), *parts, name and f"{name}-{number}"),
        )


def _dream(record: list[Any]) -> Parts:
    """DREAM (Sun et al. 2019): a dialogue's turns, its questions and its id."""
    turns, questions, id = record
    for number, entry in enumerate(as_objects(questions, "the questions"), 1):
        yield f"question {number}", {"id": f"{id}-{number}", "dialogue": turns, **entry}


def _article_or_dialogue(record: Record) -> Parts:
    """A question of DREAM, or a row of Hugging Face's RACE."""
    names = {"article": "passage", "dialogue": "passage", "choice": "candidates"}
    native = Native({names.get(key, key): value for key, value in record.items()})
    native["passage"] = written_value(native["passage"])
    if "question" in native:
        native["question"] = "_" if is_missing(native["question"]) else _question(native["question"])
    yield "", native


def _wikihop(record: Record) -> Parts:
    """WikiHop and MedHop (Welbl et al. 2018). The query `place_of_birth ada` becomes `ada place of birth ___`."""
    relation, _, subject = as_text(_first(record, "query", "question"), "the query").partition(" ")
    yield (
        "",
        _native(
            {"relation": relation},
            id=record.get("id"),
            passage=cell_list(record["supports"], "\n\n"),
            question=f"{subject.rstrip('?')} {relation.replace('_', ' ')} {PLACEHOLDER}",
            answers=_answer_objects(record.get("answer")),
            candidates=record.get("candidates"),
        ),
    )


def _ms_marco(record: Record) -> Parts:
    """MS MARCO (Bajaj et al. 2016). All the retrieved passages are read: which were selected is a label."""
    passages = as_objects(record["passages"], "'passages'")
    answers = as_list(cell_list(record.get("answers"), "|"))
    none_selected = all(each.get("is_selected") == 0 for each in passages)
    yield (
        "",
        _native(
            {"query_type": record.get("query_type")},
            id=record.get("query_id"),
            passage=[each.get("passage_text") for each in passages],
            question=_question(record["query"]),
            answers=_answer_objects(answers),
            unanswerable=_MARCO_NO_ANSWER in answers or (none_selected and not answers),
        ),
    )


def _triviaqa(record: Record) -> Parts:
    """A row of Hugging Face's TriviaQA, which holds its evidence."""
    keys = {"entity_pages": "wiki_context", "search_results": "search_context"}
    evidence = [each.get(text) for key, text in keys.items() for each in as_objects(record[key], repr(key))]
    if not as_list(evidence):
        raise InputError("the question has no evidence document; use the `rc` files, which have them")
    yield "", trivia_question(record, evidence, record.get("question_id"))


def _gap(record: Record) -> Parts:
    """GAP (Webster et al. 2018). The pronoun is the anchor, and its sentence the question."""
    text = str(record.get("Text"))
    (start, end), *names = (_gap_span(record, key, text) for key in ("Pronoun", "A", "B"))
    before = re.split(r"(?<=[a-z]{3}[.!?])\s", text[:start])[-1]
    after = re.split(r"(?<=[a-z]{3}[.!?])\s", text[end:])[0]
    labels = {key: record[f"{key}-coref"] for key in "AB" if f"{key}-coref" in record}
    right = [record.get(key) for key, label in labels.items() if as_flag(label, f"'{key}-coref'")]
    yield (
        "",
        _native(
            {"Pronoun": text[start:end]},
            id=record.get("ID"),
            group=record.get("URL"),
            passage=text,
            question=before + PLACEHOLDER + after,
            anchor=[start, end],
            answers=_answer_objects(right),
            unanswerable=bool(labels) and not right,
            candidates=[{"name": text[slice(*span)], "mentions": [span]} for span in names],
        ),
    )


def _gap_span(record: Record, key: str, text: str) -> list[int]:
    word, offset = str(record.get(key)), str(record.get(f"{key}-offset"))
    if not offset.isdecimal() or not text.startswith(word, int(offset)):
        what = "pronoun" if key == "Pronoun" else "name"
        raise InputError(f"the {what} {word!r:.40} is not at the offset {offset:.20}; correct one of them")
    return [int(offset), int(offset) + len(word)]


def _native(source: Record, **fields: Any) -> Native:
    """The fields, and those of the source's others that are single values."""
    others = (key for key, value in source.items() if isinstance(value, str | int | float))
    return Native({key: source[key] for key in others if not QUESTION_FIELDS.field(key)}, **fields)


def _answer_objects(answers: Any) -> list[Any]:
    """An object's text is taken as it stands, and never as a list or as an option's letter."""
    return [each if isinstance(each, Mapping) else {"text": each} for each in as_list(answers)]


def _question(text: Any) -> Any:
    return with_one_blank(text) if isinstance(text, str) else text


def _first(record: Record, *keys: str) -> Any:
    return next((record[key] for key in keys if not is_missing(record.get(key))), None)


def _lacks(record: Record, field: str) -> bool:
    return field not in map(QUESTION_FIELDS.field, record)
