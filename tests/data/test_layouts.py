"""Each data set as its authors lay it out, and as Hugging Face's `datasets` does."""

import json
import shutil

import pytest

from entityrank import Candidate, InputError, read_examples

TEXT = "Ann sold the mill. Bo left."


@pytest.fixture
def read(save):
    return lambda value, name="q.json", **options: list(
        read_examples(save(name, json.dumps(value)), **options)
    )


def core(example):
    return example.passage, example.question, example.answers, example.candidates, example.unanswerable


def test_squad_tells_no_answer_from_an_unknown_one(read):
    def unanswerable(*entries):
        qas = [{"question": "Who?", "answers": []} | entry for entry in entries]
        return [e.unanswerable for e in read({"data": [{"paragraphs": [{"context": TEXT, "qas": qas}]}]})]

    assert unanswerable({"is_impossible": True, "plausible_answers": [{"text": "Bo"}]}, {}) == [True, False]
    assert unanswerable({"answers": [{"text": "Ann"}]}, {}, {"is_impossible": False}) == [False, True, False]


def test_a_bad_question_is_placed_and_lost_alone(read):
    qas, errors = [{"question": "Who?"}, {"question": ""}], []
    article = {"paragraphs": [{"context": "", "qas": qas}, {"context": TEXT, "qas": qas}]}
    assert len(read({"data": [article]}, on_bad=errors.append)) == 1
    places = [str(error).partition("q.json, ")[2].partition(":")[0] for error in errors]
    assert places == ["record 1, paragraph 1", "record 1, paragraph 2, question 2"]


def test_record(read):
    query = {"query": "@placeholder left", "answers": ["Bo"]}
    spans = [{"start": 0, "end": 2}, {"start": 19, "end": 20}]
    [own] = read({"data": [{"passage": {"text": TEXT, "entities": spans}, "qas": [query]}]})
    row = query | {"passage": TEXT, "entities": ["Ann", "Bo"], "idx": {"passage": 0, "query": 5}}
    [flat] = read_examples(
        [row | {"entity_spans": {"text": ["Ann", "Bo"], "start": [0, 19], "end": [3, 21]}}]
    )
    assert core(flat) == core(own) and flat.id == "5"
    assert own.candidates[1] == Candidate("Bo", mentions=((19, 21),))
    assert next(read_examples([row])).candidates == (Candidate("Ann"), Candidate("Bo"))


def test_dream(read):
    turns, entry = ["M: Hi.", "W: Bye."], {"question": "Who left?", "choice": ["M", "W"], "answer": "W"}
    [own], [flat] = read([[turns, [entry], "1-2"]]), read_examples([{"dialogue": turns} | entry])
    assert core(own) == core(flat) == ("M: Hi.\n\nW: Bye.", "Who left?", ("W",), own.candidates, False)
    assert (own.id, len(own.candidates)) == ("1-2-1", 2)


def test_wikihop(read):
    record = {"query": "sold_by the mill", "supports": ["One.", TEXT], "candidates": ["ann"], "answer": "ann"}
    [example] = read([record])
    assert core(example)[:3] == (f"One.\n\n{TEXT}", "the mill sold by @placeholder", ("ann",))
    assert example.extra == {"relation": "sold_by"}


def test_ms_marco(read):
    passages = [{"is_selected": 0, "passage_text": "One."}, {"is_selected": 1, "passage_text": TEXT}]
    by_column = {
        "answers": {"0": ["Ann"], "1": ["No Answer Present."]},
        "passages": {"0": passages, "1": passages},
        "query": {"0": "who sold", "1": "who sank"},
        "query_id": {"0": 7, "1": 8},
    }
    first, second = read(by_column)
    assert core(first) == (f"One.\n\n{TEXT}", "who sold", ("Ann",), None, False)
    assert (second.id, second.answers, second.unanswerable) == ("8", (), True)
    row = {"query": "who sold", "answers": ["Ann"], "query_id": 7}
    assert [first] == read(row | {"passages": passages}, "q.jsonl")
    assert [first] == list(read_examples([row | {"passages": {"passage_text": ["One.", TEXT]}}]))


def test_triviaqa(read, save, tmp_path):
    entry = {"Question": "Who?", "QuestionId": "t", "Answer": {"Value": "Ann", "Aliases": ["Annie", "Ann"]}}
    entry |= {"EntityPages": [{"Filename": "Mill.txt"}], "SearchResults": [{"Filename": "1/1_2.txt"}]}
    save("set/evidence/wikipedia/Mill.txt", TEXT)
    with pytest.raises(InputError, match=r"record 1: its document .*1_2\.txt is missing"):
        read({"Data": [entry]}, "set/qa/dev.json")
    save("set/evidence/web/1/1_2.txt", "Two.")
    [joined] = read({"Data": [entry], "Domain": "Wikipedia"}, "set/qa/dev.json")
    assert core(joined) == (f"{TEXT}\n\nTwo.", "Who?", ("Ann", "Annie"), None, False)
    apart = read({"Data": [entry], "Domain": "Web"}, "set/qa/dev.json")
    assert [(each.id, each.passage) for each in apart] == [("t--Mill.txt", TEXT), ("t--1/1_2.txt", "Two.")]
    assert list(read_examples(shutil.make_archive(tmp_path / "all", "gztar", tmp_path / "set"))) == apart
    row = {"question": "Who?", "question_id": "t", "answer": {"value": "Ann", "aliases": ["Annie"]}}
    row |= {"entity_pages": {"wiki_context": [TEXT]}, "search_results": {"search_context": ["Two."]}}
    assert list(read_examples([row])) == [joined]


def test_gap(save):
    header = "ID\tText\tPronoun\tPronoun-offset\tA\tA-offset\tA-coref\tB\tB-offset\tB-coref\tURL\n"
    row = "d-1\tAnn met Eve there. Then she left. It rained.\tshe\t24\tAnn\t0\tFALSE\tEve\t8\t{}\tu\n"
    one, neither = read_examples(save("gap.tsv", header + row.format("TRUE") + row.format("FALSE")))
    assert (one.question, one.answers, neither.unanswerable) == ("Then @placeholder left.", ("Eve",), True)


def test_lambada_in_both_forms(read, save):
    [lower] = read_examples(save("lambada_dev.txt", "mr. lee met ann . `` go home now , ann\n"))
    assert core(lower)[:3] == ("mr. lee met ann .", "`` go home now , @placeholder", ("ann",))
    record = {"text": "Ann met Bo.\n\n“Go home with Mr. Lee, Ann"}
    [cased] = read(record, "test.jsonl", format="lambada")
    assert core(cased)[:3] == ("Ann met Bo.", "“Go home with Mr. Lee, @placeholder", ("Ann",))
    assert (lower.tokenized, cased.tokenized) == (True, False)
    assert list(read_examples([record], format="lambada")) == read(record, "lambada.jsonl") == [cased]


def test_only_the_chinese_reader_marks_a_blank_in_the_passage(save, read):
    [example] = read_examples(save("a.txt", "1 ||| 猫 钓 鱼\n2 ||| XXXXX 笑\n3 ||| XXXXX 笑 ||| 猫\n"))
    assert example.passage == "猫 钓 鱼\n@placeholder 笑"
    assert read({"passage": "Card XXXXX 12.", "question": "Which?"})[0].passage == "Card XXXXX 12."


@pytest.mark.parametrize(
    ("name", "questions", "unanswerable"),
    [
        ("squad/dev-v2.0-rebuilt.json.xz", 11_873, 5_943),
        ("dream", 2_040, 0),
        ("lambada", 4_869, 0),
        ("samples/wikihop-sample.json", 2, 0),
        ("samples/triviaqa-sample.tgz", 18, 0),
    ],
)
def test_published_files(data_folder, name, questions, unanswerable):
    examples = list(read_examples(data_folder / name))
    assert (len(examples), sum(not example.answers for example in examples)) == (questions, unanswerable)
    assert all(example.answers or example.unanswerable for example in examples)
