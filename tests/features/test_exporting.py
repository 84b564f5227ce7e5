import numpy as np
import pandas as pd
import pytest
from lightgbm import LGBMRanker
from sklearn.datasets import load_svmlight_file

from entityrank import Example, FeatureExtractor, InputError, export, extract, feature_frame
from entityrank.features import chunks

KEYS = ["qid", "question_id", "group", "held_out", "candidate", "label"]
FEATURES = ["frequency", "ngram", "word_distance"]


@pytest.fixture(scope="module")
def table(news_train, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(chunks, "CHUNK_QUESTIONS", 100)
        table = extract(news_train, tmp_path_factory.mktemp("export") / "table", features=FEATURES)
    assert len(list(table.shards())) > 1
    return table


def test_the_frame_has_a_row_for_each_candidate():
    questions = [
        Example("Ada met Bo. Bo waved.", "___ waved", id="a", answers="Bo", candidates=["Ada", "Bo"]),
        Example("nobody came", "___ came", candidates=()),
        Example("Cy sang.", "___ sang", id="c", candidates=["Cy"]),
    ]
    frame = feature_frame(FeatureExtractor(features=["frequency"]).fit(questions).transform(questions))
    assert list(frame) == [*KEYS, "frequency"]
    assert frame.drop(columns=["group", "held_out"]).to_numpy().tolist() == [
        [1, "a", "Ada", 0, 1],
        [1, "a", "Bo", 1, 2],
        [3, "c", "Cy", 0, 1],
    ]
    with pytest.raises(InputError, match="fit_transform"):
        feature_frame(questions)


def test_a_table_and_an_extractor_give_one_frame(table, news_train):
    assert feature_frame(table).equals(
        feature_frame(FeatureExtractor(features=FEATURES).fit_transform(news_train))
    )


@pytest.mark.parametrize(("ending", "read"), [("csv", pd.read_csv), ("parquet", pd.read_parquet)])
def test_files_hold_the_frame(cli, table, tmp_path, ending, read):
    cli("export", table.folder, "-o", file := tmp_path / f"rows.{ending}")
    pd.testing.assert_frame_equal(read(file), feature_frame(table.folder), check_dtype=False)


def test_svmlight_is_read_by_scikit_learn_and_trains_lightgbm(cli, table, tmp_path):
    frame, parts = feature_frame(table), {}
    for part, rows in {"training": frame[~frame.held_out], "held-out": frame[frame.held_out]}.items():
        cli("export", table.folder, "-o", file := tmp_path / f"{part}.svm", "--part", part)
        matrix, labels, qids = parts[part] = load_svmlight_file(file, query_id=True, dtype=np.float32)
        assert (matrix.toarray() == rows[table.columns]).all(axis=None)
        assert (labels == rows.label).all() and (qids == rows.qid).all()
    assert file.read_text().startswith("# 1:frequency 2:ngram.")
    matrix, labels, qids = parts["training"]
    ranker = LGBMRanker(n_estimators=10, n_jobs=1, verbosity=-1)
    ranker.fit(matrix, labels, group=np.unique(qids, return_counts=True)[1])
    scored = frame[frame.held_out].assign(score=ranker.booster_.predict(parts["held-out"][0]))
    assert scored.label[scored.groupby("qid").score.idxmax()].mean() > 2 * scored.label.mean()


def test_text_stays_text_in_a_spreadsheet(tmp_path):
    names = ["=1+1", "@SUM(A1)", 'Zoë, "Z"', "@entity3"]
    question = Example(" met ".join(names), "___ left", id="-1+1", answers="=1+1", candidates=names)
    export(extract([question], tmp_path / "table", features="frequency"), tmp_path / "rows.csv")
    rows = pd.read_csv(tmp_path / "rows.csv")
    assert set(rows.candidate) == {"'=1+1", "'@SUM(A1)", *names[2:]} and set(rows.question_id) == {"'-1+1"}


def test_bad_exports_write_nothing(news_dev, tmp_path):
    table = extract(news_dev, tmp_path / "table", features="frequency", validation_fraction=0)
    for output, part, message in [
        ("rows.txt", "all", "must end in one of .svm"),
        ("rows.svm", "held-out", "no rows"),
        ("table/part-00000.parquet", "all", "also an input"),
    ]:
        with pytest.raises(InputError, match=message):
            export(table, tmp_path / output, part=part)
    assert list(tmp_path.iterdir()) == [table.folder]
