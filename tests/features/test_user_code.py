"""A change to a user's template must not go unseen."""

import pytest

from entityrank import EntityRanker, InputError, extract
from entityrank.features.user_code import code_digest

SOURCE = """
from functools import partial
TITLES = {"mr", "dr"}
sign, calls = 1, []
def weigh(name, scale=2):
    return scale * len(name) + (name in TITLES)
def length(case):
    calls.append(1)
    return [sign * weigh(candidate.name) for candidate in case.candidates]
class Length:
    def __init__(self, scale):
        self.scale = scale
    def __call__(self, case):
        return self.scale * case.size
def scaled(scale):
    return lambda case: scale * case.size
others = Length(3), partial(weigh, scale=4), scaled(5)
"""


def digests(source):
    exec(compile(source, "mine.py", "exec"), namespace := {})
    return [code_digest(function) for function in (namespace["length"], *namespace["others"])]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("[sign *", "[-sign *"),
        ("calls = 1,", "calls = -1,"),
        ("len(name) +", "len(name) -"),
        ("scale=2", "scale=3"),
        ('"dr"', '"ms"'),
        ("Length(3)", "Length(4)"),
        ("self.scale * case", "self.scale + case"),
        ("scale=4", "scale=5"),
        ("scaled(5)", "scaled(6)"),
    ],
)
def test_the_digest_follows_helpers_and_constants(old, new):
    assert digests(SOURCE.replace(old, new)) != digests(SOURCE)


def test_comments_other_functions_and_working_state_do_not_count():
    assert digests("# Mine.\ndef other(): pass\n" + SOURCE.replace("1, []", "1, [7]")) == digests(SOURCE)


def test_changed_code_mixes_with_no_old_table_and_an_old_model_warns(news_train, news_dev, tmp_path, caplog):
    file, features = tmp_path / "mine.py", ["frequency", f"{tmp_path}/mine.py:length"]
    file.write_text(SOURCE)
    old = extract(news_train, tmp_path / "old", features=features).folder
    same = extract(news_dev, tmp_path / "same", like=old, features=features).folder
    EntityRanker(learner="linear").fit_tables(old, same).save(tmp_path / "model")
    EntityRanker.load(tmp_path / "model", features=features)
    assert "has changed" not in caplog.text

    file.write_text(SOURCE.replace("[sign *", "[-sign *"))
    EntityRanker.load(tmp_path / "model", features=features)
    assert "The code of the template 'length' has changed" in caplog.text
    for like in (None, old):
        new = extract(news_dev, tmp_path / "new", like=like, features=features).folder
        with pytest.raises(InputError, match="template"):
            EntityRanker(learner="linear").fit_tables(old, new)
