from itertools import groupby
from statistics import mean

import pytest

from entityrank.data.io import read_documents, read_examples
from entityrank.synthetic.cloze import make_cloze

pytestmark = pytest.mark.slow


def test_most_official_book_questions_are_made_too(data_folder):
    made = list(make_cloze(read_documents(data_folder / "cbt/cbt_valid.txt.gz"), style="next-sentence"))
    asked = {(example.passage, example.question, example.answers) for example in made}
    official = read_examples(data_folder / "cbt/cbtest_NE_valid_2000ex.txt.gz")
    assert mean((example.passage, example.question, example.answers) in asked for example in official) > 0.8
    assert len(list(groupby(example.group for example in made))) == 5


def test_news_stories_give_about_three_questions_each(data_folder):
    made = make_cloze(read_documents(data_folder / "cnn/stories-valid.tar.xz"), anonymize=True)
    assert 3700 < len({example.id for example in made}) < 4200
