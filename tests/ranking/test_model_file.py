import io
import json
import zipfile

import numpy as np
import pytest

from entityrank import EntityRanker, InputError


@pytest.fixture
def altered(chen, tmp_path):
    """A copy of the model, with one member passed through a function. None leaves it out."""

    def alter(member, change):
        path = tmp_path / "altered.model"
        with zipfile.ZipFile(chen.model) as original, zipfile.ZipFile(path, "w") as copy:
            members = {name: original.read(name) for name in original.namelist()}
            members[member] = change(members[member])
            for name, content in members.items():
                if content is not None:
                    copy.writestr(name, content)
        return path

    return alter


def with_values(**values):
    return lambda content: json.dumps(json.loads(content) | values)


@pytest.mark.parametrize("learner", ["lambdamart", "linear"])
def test_round_trip(chen, news_dev, tmp_path, learner):
    ranker = EntityRanker(learner=learner, num_leaves=5, random_state=3).fit_tables(chen.table)
    ranker.save(tmp_path / "first")
    loaded = EntityRanker.load(tmp_path / "first")
    assert loaded.rank(news_dev) == ranker.rank(news_dev)
    assert (loaded.learner, loaded.num_leaves, loaded.random_state) == (learner, 5, 3)
    loaded.save(tmp_path / "second")
    assert (tmp_path / "second").read_bytes() == (tmp_path / "first").read_bytes()


def test_it_holds_json_arrays_and_text_and_names_its_pipeline(chen):
    with zipfile.ZipFile(chen.model) as model:
        assert {name.rpartition(".")[2] for name in model.namelist()} == {"json", "npy", "txt"}
        assert json.loads(model.read("features.json"))["pipeline_id"].startswith("en_core_web_md-3.8")


def test_a_pickled_array_is_refused(altered):
    pickled = io.BytesIO()
    np.save(pickled, np.array([1, "two"], object))
    with pytest.raises(InputError, match="allow_pickle=False"):
        EntityRanker.load(altered("fitted_groups.npy", lambda _: pickled.getvalue()))


@pytest.mark.parametrize("share", [0, 0.01, 0.5, 0.999])
def test_a_truncated_file_is_refused(chen, tmp_path, share):
    content = chen.model.read_bytes()
    (tmp_path / "cut").write_bytes(content[: int(share * len(content))])
    with pytest.raises(InputError, match="damaged or cut short"):
        EntityRanker.load(tmp_path / "cut")


def test_a_changed_byte_is_harmless_or_refused(chen, tmp_path):
    content, refusals = chen.model.read_bytes(), 0
    for place in [*range(60), *range(len(content) - 90, len(content))]:
        (tmp_path / "changed").write_bytes(
            content[:place] + bytes([content[place] ^ 0xFF]) + content[place + 1 :]
        )
        try:
            EntityRanker.load(tmp_path / "changed").save(tmp_path / "saved")
            assert (tmp_path / "saved").read_bytes() == content
        except InputError:
            refusals += 1
    assert refusals > 50


@pytest.mark.parametrize(
    ("member", "change", "message"),
    [
        ("format.json", with_values(version=99), "format version 99.*upgrade entityrank"),
        ("format.json", with_values(kind="feature set"), "is a feature set, not a model"),
        ("trees.txt", lambda _: None, "damaged"),
        ("trees.txt", lambda _: "no trees", "damaged"),
        ("model.json", lambda _: "[]", "damaged"),
        ("features.json", with_values(statistics=None), "damaged"),
        ("features.json", lambda text: text.replace(b'"ngram"', b'"newer"'), "'newer'.*upgrade entityrank"),
        ("features.json", with_values(statistics={"newer": 1}), "'newer'.*upgrade entityrank"),
    ],
)
def test_a_faulty_member_is_explained(altered, member, change, message):
    with pytest.raises(InputError, match=message):
        EntityRanker.load(altered(member, change))


def test_trees_with_crlf_rank_alike(altered, chen_ranker, news_dev):
    model = altered("trees.txt", lambda text: text.replace(b"\n", b"\r\n"))
    assert EntityRanker.load(model).rank(news_dev) == chen_ranker.rank(news_dev)


def test_another_version_of_the_pipeline_is_refused(altered):
    with pytest.raises(InputError, match=r"pipeline en_core_web_md-3\.1\.0, .* en_core_web_md-3\.8"):
        EntityRanker.load(altered("features.json", with_values(pipeline_id="en_core_web_md-3.1.0")))
