import pytest

from entityrank._runtime.sources import source_files
from entityrank._runtime.text_file import TextFile
from entityrank.data.io import read_documents, read_examples

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("source", "count"), [("cnn/dev-questions.tgz", 719), ("cnn/test-sample.txt", 533), ("dailymail", 70)]
)
def test_news_questions(data_folder, source, count):
    examples = list(read_examples(data_folder / source))
    assert len({example.id for example in examples}) == count
    assert all(example.has_blank and example.answers[0] in example.passage.split() for example in examples)


def test_cbt_in_all_word_classes(data_folder):
    others = sorted(data_folder.glob("samples/cbtest_*.txt"))
    examples = list(read_examples(data_folder / "cbt/cbtest_NE_valid_2000ex.txt.gz", *others))
    assert len(examples) == 2006
    for example in examples:
        assert example.passage.count("\n") == 19
        assert example.answers[0] in [candidate.name for candidate in example.candidates]


@pytest.mark.parametrize(
    ("source", "count"), [("cnn/stories-valid.tar.xz", 1220), ("cnn/raw-valid-1000.csv.gz", 1000)]
)
def test_stories(data_folder, source, count):
    documents = list(read_documents(data_folder / source))
    assert len(documents) == count
    assert all(document.highlights for document in documents)


def test_books(data_folder):
    assert sum(1 for _ in read_documents(data_folder / "cbt/books-train.tar.xz")) == 96


def test_utf_8_is_never_taken_for_another_encoding(data_folder):
    files = source_files(data_folder / "cnn/stories-train-1.tar.xz")
    accented = [
        (file.head.decode(), TextFile(file, None).text()) for file in files if not file.head.isascii()
    ]
    assert accented
    assert all(written.splitlines() == read.splitlines() for written, read in accented)
