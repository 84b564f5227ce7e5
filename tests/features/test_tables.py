import json
import shutil
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pytest
from filelock import FileLock

from entityrank import EntityRanker, FeatureExtractor, InputError, extract, template
from entityrank.features.chunks import ChunkStore
from entityrank.features.registry import COMPONENTS
from entityrank.features.statistics.component import Component
from entityrank.features.table import KEY_COLUMNS, FeatureTable

PLAIN = ["frequency", "ngram"]


@dataclass(frozen=True, eq=False)
class Count(Component):
    name = "count"
    questions: np.ndarray

    @classmethod
    def fit(cls, corpus):
        return [cls(np.array([sum(corpus.map(len, "Counting"))]))]


@template(needs=[Count])
def questions_fitted(case):
    return np.repeat(case.component(Count).questions, case.size)


@pytest.fixture
def counted(news_train, tmp_path, monkeypatch):
    """A table whose last column shows how many questions its component was fitted on."""
    monkeypatch.setitem(COMPONENTS, Count.name, Count)
    return extract(news_train, tmp_path / "counted", features=[*PLAIN, questions_fitted])


def test_pandas_opens_the_folder(chen, news_train):
    rows = pd.read_parquet(chen.table)
    extractor = FeatureExtractor(features="chen2016")
    features = extractor.fit_transform(news_train)
    assert list(rows) == [*KEY_COLUMNS, *extractor.get_feature_names_out()]
    assert np.array_equal(
        rows.iloc[:, len(KEY_COLUMNS) :], np.concatenate([each.matrix for each in features])
    )
    right = rows[rows.label == 1]
    assert list(
        right[["question_number", "question_id", "candidate", "set_aside"]].itertuples(index=False)
    ) == [
        (number, each.example.id, *each.example.answers, each.set_aside)
        for number, each in enumerate(features)
    ]


def test_a_table_gives_the_model_that_fit_gives(chen, news_train, tmp_path):
    EntityRanker(features="chen2016").fit(news_train).save(tmp_path / "model")
    assert (tmp_path / "model").read_bytes() == chen.model.read_bytes()


def test_dicts_and_frames_can_be_extracted(tmp_path):
    records = [
        {"passage": "Ada met Bo.", "question": "___ met Bo.", "candidates": ["Ada", "Bo"], "answer": "Ada"}
    ]
    for questions in (iter(records), pd.DataFrame(records)):
        extract(questions, tmp_path / "table", features=PLAIN)
        assert pd.read_parquet(tmp_path / "table").label.tolist() == [1, 0]


def test_questions_without_candidates_are_counted_and_give_no_rows(news_train, tmp_path):
    empty = extract([replace(news_train[0], candidates=())], tmp_path / "empty", features=PLAIN)
    assert (empty.questions, len(pd.read_parquet(empty.folder))) == (1, 0)
    with pytest.raises(InputError, match="no training question"):
        EntityRanker().fit_tables(empty.folder)


def test_tables_of_different_features_do_not_mix(cli, chen, tmp_path):
    cli("extract", chen.dev, "--features", "frequency", "-o", tmp_path / "other")
    for tables in ([tmp_path / "other"], ["--valid", tmp_path / "other"]):
        assert "--like" in cli("train", chen.table, *tables, "-o", tmp_path / "model", status=2).err


def test_tables_of_different_components_do_not_mix(counted, news_dev, tmp_path):
    other = extract(news_dev, tmp_path / "other", features=[*PLAIN, questions_fitted])
    with pytest.raises(InputError, match="different feature sets, fitted components"):
        EntityRanker().fit_tables(counted.folder, other.folder)


@pytest.mark.parametrize("lender", ["table", "model"])
def test_like_makes_a_table_that_mixes(cli, chen, chen_ranker, news_dev, tmp_path, lender):
    cli("extract", chen.dev, "--like", getattr(chen, lender), "--valid-fraction", 0, "-o", tmp_path / "dev")
    both = EntityRanker(learner="linear").fit_tables(chen.table, tmp_path / "dev")
    assert both.model_.questions == chen_ranker.model_.questions + len(news_dev)


def test_valid_is_a_table_or_questions_and_frees_the_groups_set_aside(cli, chen, news_train, tmp_path):
    cli("extract", chen.dev, "--like", chen.table, "-o", tmp_path / "dev")
    for name, valid in {"by-table": tmp_path / "dev", "by-file": chen.dev}.items():
        finished = cli("train", chen.table, "--valid", valid, "--trees", 20, "-o", tmp_path / name)
        assert f"trained on {len(news_train)} questions" in finished.err
    assert (tmp_path / "by-table").read_bytes() == (tmp_path / "by-file").read_bytes()


def test_like_with_features_keeps_the_components_and_replaces_the_set(counted, news_dev, tmp_path):
    table = extract(
        news_dev, tmp_path / "dev", like=counted.folder, features=["cooccurrence", questions_fitted]
    )
    assert table.columns == ["cooccurrence.entity", "cooccurrence.verb", "questions_fitted"]
    assert set(pd.read_parquet(table.folder).questions_fitted) == {counted.questions - counted.set_aside}
    assert counted.featurizer().pipeline_id is None
    assert table.featurizer().pipeline_id.startswith("en_core_web_md")


def test_like_drops_what_the_new_set_does_not_need(chen, counted, news_dev, tmp_path, contents):
    fresh = extract(news_dev, tmp_path / "fresh", features=PLAIN)
    for lender in (chen.table, counted.folder):
        lent = extract(news_dev, tmp_path / "lent", like=lender, features=PLAIN)
        assert contents(lent.folder) == contents(fresh.folder)


def test_like_on_the_same_questions_sets_the_same_groups_aside(counted, news_train, tmp_path, contents):
    again = extract(news_train, tmp_path / "again", like=counted.folder, features=[*PLAIN, questions_fitted])
    assert contents(again.folder) == contents(counted.folder)


def test_like_never_sets_aside_a_group_that_was_fitted_on(counted, news_train, tmp_path):
    again = extract(news_train, tmp_path / "again", like=counted.folder, features=[questions_fitted], seed=5)
    before, after = (set(pd.read_parquet(t.folder).query("set_aside").group) for t in (counted, again))
    assert after and after <= before


def test_like_refuses_a_set_that_needs_more_components(chen, news_dev, tmp_path):
    with pytest.raises(InputError, match=r"was not fitted with \(count\)"):
        extract(news_dev, tmp_path / "dev", like=chen.table, features=[questions_fitted])


def test_like_refuses_a_model_for_its_own_training_questions(counted, news_train, tmp_path):
    EntityRanker(learner="linear").fit_tables(counted.folder).save(tmp_path / "model")
    with pytest.raises(InputError, match="would see their own answers"):
        extract(news_train, tmp_path / "again", like=tmp_path / "model", features=[questions_fitted])


@pytest.mark.parametrize("name", ["_manifest.json", "_features.zip", "part-00000.parquet"])
@pytest.mark.parametrize(
    "damage", [lambda path: path.unlink(), lambda path: path.write_text("{")], ids=["gone", "cut"]
)
def test_a_damaged_table_is_refused(chen, tmp_path, name, damage):
    copy = shutil.copytree(chen.table, tmp_path / "copy")
    damage(copy / name)
    with pytest.raises(InputError, match=r"extract|make it anew"):
        EntityRanker().fit_tables(copy)


def test_a_table_of_a_later_version_is_refused(tmp_path):
    (tmp_path / "_manifest.json").write_text(json.dumps({"kind": "feature table", "version": 99}))
    with pytest.raises(InputError, match="upgrade entityrank"):
        FeatureTable(tmp_path)


def test_two_extractions_cannot_share_an_output(news_dev, tmp_path):
    with (
        FileLock(tmp_path / ".table.partial" / "lock"),
        pytest.raises(InputError, match="another run"),
    ):
        extract(news_dev, tmp_path / "table", features=PLAIN)


def test_a_template_cannot_take_a_key_columns_name(news_dev, tmp_path):
    def label(case):
        return np.zeros(case.size)

    with pytest.raises(InputError, match="cannot be named 'label'"):
        extract(news_dev, tmp_path / "table", features=[label])


def test_the_digest_depends_on_the_questions_not_on_which_strings_they_share(news_dev, tmp_path):
    unshared = [replace(example, passage=example.passage.encode().decode()) for example in news_dev]
    assert ChunkStore(unshared, tmp_path).digest == ChunkStore(news_dev, tmp_path).digest
    assert ChunkStore(news_dev[::-1], tmp_path).digest != ChunkStore(news_dev, tmp_path).digest
