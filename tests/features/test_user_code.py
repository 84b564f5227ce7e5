"""A change to a user's template must not go unseen."""

import runpy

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


@pytest.fixture
def digests(tmp_path):
    def of(source):
        (path := tmp_path / f"mine{len(list(tmp_path.iterdir()))}.py").write_text(source)
        namespace = runpy.run_path(str(path))
        return [code_digest(function) for function in (namespace["length"], *namespace["others"])]

    return of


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
def test_the_digest_follows_helpers_and_constants(old, new, digests):
    assert digests(SOURCE.replace(old, new)) != digests(SOURCE)


def test_comments_other_functions_and_working_state_do_not_count(digests):
    assert digests("# Mine.\ndef other(): pass\n" + SOURCE.replace("1, []", "1, [7]")) == digests(SOURCE)


def test_changed_code_is_refused_by_old_tables_and_models(cli, chen, news_train, news_dev, tmp_path):
    file, features, model = tmp_path / "mine.py", tmp_path / "mine.toml", tmp_path / "model"
    file.write_text(SOURCE)
    features.write_text('templates = ["frequency", "mine.py:length"]')
    old = extract(news_train, tmp_path / "old", features=features).folder
    same = extract(news_dev, tmp_path / "same", like=old, features=features).folder
    EntityRanker(learner="linear").fit_tables(old, same).save(model)
    file.write_text(f"# A comment.\n{SOURCE}")
    cli("evaluate", model, chen.dev, "--features", features)

    file.write_text(SOURCE.replace("[sign *", "[-sign *"))
    for command in ("evaluate", "predict"):
        assert "'length' has changed" in cli(command, model, chen.dev, "--features", features, status=2).err
    with pytest.raises(InputError, match="'length' has changed"):
        extract(news_dev, tmp_path / "new", like=old, features=features)
    with pytest.raises(InputError, match="template"):
        EntityRanker(learner="linear").fit_tables(
            old, extract(news_dev, tmp_path / "new", features=features).folder
        )
