"""A further stage is a class and a catalogue entry; and lent components never see a row's own passage."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pytest

from entityrank import EntityRanker, InputError, extract
from entityrank.features.chen2016 import frequency
from entityrank.features.registry import STAGES
from entityrank.features.stage import Shortlist


@dataclass(frozen=True)
class Frequent(Shortlist):
    name = "frequent"
    sign: int = 1

    def log_probabilities(self, case):
        return (self.sign * frequency(case)).astype(np.float32)


def test_stages_run_in_turn_and_are_stored(news_train, news_dev, tmp_path, monkeypatch):
    monkeypatch.setitem(STAGES, Frequent.name, Frequent)
    (tmp_path / "set.toml").write_text(
        'templates = ["frequency", "ngram"]\n'
        '[shortlist]\nby = "frequent"\ncandidates = 3\nleast_odds = 1e-30\n'
        '[[stages]]\nby = "frequent"\ncandidates = 2\nleast_odds = 1e-30\nsign = -1\n'
    )
    EntityRanker(features=tmp_path / "set.toml", learner="linear").fit(news_train).save(tmp_path / "model")
    featurizer = EntityRanker.load(tmp_path / "model").model_.featurizer
    for example, rows in zip(news_dev, featurizer.featurize(news_dev), strict=True):
        counts = sorted(example.passage.split().count(each.name) for each in rows.candidates)
        assert sorted(rows.matrix[:, 0]) == counts[-3:-1]

    monkeypatch.delitem(STAGES, Frequent.name)
    with pytest.raises(InputError, match=r"'frequent'.*upgrade"):
        EntityRanker.load(tmp_path / "model")


def test_training_passages_are_known_under_other_groups(news_train, tmp_path):
    table = extract(news_train, tmp_path / "table", features=["answer_prior"], validation_fraction=0).folder
    EntityRanker(learner="linear").fit_tables(table).save(tmp_path / "model")
    regrouped = [replace(e, group=f"other {e.group}", passage=f" {e.passage}") for e in news_train]
    for lender in ({"like": tmp_path / "model"}, {"like": table, "tune": True}):
        with pytest.raises(InputError, match="would see their own answers"):
            extract(regrouped, tmp_path / "again", **lender)
    again = extract(regrouped, tmp_path / "again", like=table)
    assert again.set_aside == 0
    pd.testing.assert_frame_equal(*(pd.read_parquet(each)[again.columns] for each in (table, again.folder)))
