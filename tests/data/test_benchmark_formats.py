import json
import zipfile

import pytest

from entityrank import Candidate, InputError, read_examples
from entityrank.data.answers import normalize_answer, word_f1


@pytest.fixture
def read(save, samples):
    return lambda name: list(read_examples(save(name, samples[name])))


def test_squad_groups_by_article(read):
    (example,) = read("squad.json")
    assert (example.id, example.group, example.answers, example.candidates) == ("7", "Cafés", ("Zoë",), None)


def test_mrqa_needs_no_header_and_loses_its_separators(save):
    record = {
        "context": "[DOC] [TLE] Mills [PAR] Ada sold one.",
        "qas": [{"qid": "q", "question": "Who?", "answers": ["Ada"]}],
    }
    (example,) = read_examples(save("q.jsonl", json.dumps(record)))
    assert (example.id, example.passage, example.answers) == ("q", "Mills\n\nAda sold one.", ("Ada",))


def test_records_end_offsets_are_inclusive(read):
    (example,) = read("record.jsonl")
    assert example.candidates == (
        Candidate("Zoë", mentions=((0, 3),)),
        Candidate("José", mentions=((8, 12),)),
    )


def test_race_answers_are_the_options_text(read):
    (example,) = read("race.txt")
    assert (example.id, example.answers, example.has_blank) == ("high7-1", ("At the café",), True)


def test_mctest_finds_its_answers_beside_it_or_in_its_archive(save, samples, read, tmp_path):
    assert read("mctest.tsv")[0].answers == ()
    save("mctest.ans", "B\r\n")
    (example,) = read("mctest.tsv")
    assert (example.passage, example.question, example.answers) == (
        "Zoë ran.\nJosé sat.",
        "Who ran?",
        ("José",),
    )
    with zipfile.ZipFile(tmp_path / "set.zip", "w") as archive:
        archive.writestr("a.tsv", samples["mctest.tsv"])
        archive.writestr("a.ans", "B\n")
    assert list(read_examples(tmp_path / "set.zip")) == [example]
    save("mctest.ans", "B\nA\n")
    with pytest.raises(InputError, match="1 stories but 2 lines"):
        read("mctest.tsv")


def test_cmrc_finds_its_answers_by_label(save):
    save("a.answer", "<qid_1> ||| 小猫\n")
    (example,) = read_examples(save("a.doc_query", "1 ||| 小猫 钓 鱼 。\n<qid_1> ||| 谁 钓 鱼 ？\n"))
    assert (example.id, example.answers, example.language, example.tokenized) == (
        "qid_1",
        ("小猫",),
        "zh",
        True,
    )


def test_the_official_rules_for_exact_match_and_f1():
    assert normalize_answer("The Eiffel  Tower!") == "eiffel tower" != normalize_answer("eiffel towers")
    assert word_f1("the tall Eiffel Tower", "Eiffel Tower in Paris") == pytest.approx(2 * 2 / (3 + 4))


@pytest.mark.parametrize(
    ("name", "questions"),
    [
        ("squad/dev-v1.1.json.gz", 10_570),
        ("samples/NewsQA_sample.mrqa.jsonl", 17),
        ("mctest/mc500.test.tsv", 600),
        ("race/dev.tar.xz", 4_887),
        ("chinese/cft.test.auto.gz", 2_706),
        ("chinese/cmrc2017", 4_000),
    ],
)
def test_published_files_are_read_whole(data_folder, name, questions):
    assert sum(bool(example.answers) for example in read_examples(data_folder / name)) == questions


def test_published_record_queries(data_folder):
    examples = list(read_examples(*data_folder.glob("samples/record-*.jsonl")))
    assert len(examples) == 64
    assert all(e.passage[slice(*c.mentions[0])].strip() == c.name for e in examples for c in e.candidates)
