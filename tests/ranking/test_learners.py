from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import LinearRegression, LogisticRegression

from entityrank import EntityRanker, Example, InputError
from entityrank.features.table import FeatureTable

LEARNERS = ["lambdamart", "linear"]
UNPARSED = ["in_question", "frequency", "ngram", "word_distance"]


def crowd(size):
    passage = (
        " ".join(f"@entity{number} sat ." for number in range(size - 1)) + f" @entity{size} sold ships ."
    )
    return Example(passage, "@placeholder sold ships", answers=[f"@entity{size}"], tokenized=True)


@pytest.fixture(scope="module", params=LEARNERS)
def ranker(request, news_train):
    return EntityRanker(features=UNPARSED, learner=request.param).fit(news_train)


def test_it_learns_more_than_frequency(ranker, news_dev):
    by_frequency = EntityRanker(features=["frequency"], learner="linear").fit(news_dev)
    assert ranker.score(news_dev) > by_frequency.score(news_dev) + 0.1


def test_rankings_are_sorted_distributions(ranker, news_dev):
    for ranking in ranker.rank(news_dev):
        assert list(ranking.scores) == sorted(ranking.scores, reverse=True)
        assert list(ranking.probabilities) == sorted(ranking.probabilities, reverse=True)
        assert sum(ranking.probabilities) == pytest.approx(1)


def test_one_candidate_and_none(ranker):
    one, none = ranker.rank([crowd(1), Example("nobody came .", "@placeholder came", tokenized=True)])
    assert (one.answer, one.probabilities) == ("@entity1", (1,))
    assert (none.answer, none.candidates) == (None, ())


def test_more_candidates_than_lightgbm_takes_in_a_group(news_train):
    huge = crowd(10_001)
    ranker = EntityRanker(features=["ngram"], n_estimators=5).fit([*news_train, huge, crowd(1)], valid=[huge])
    (ranking,) = ranker.rank([huge])
    assert (ranking.answer, len(ranking.candidates)) == ("@entity10001", 10_001)


def test_too_few_questions_for_trees_are_refused_and_suit_the_linear_learner():
    few = [crowd(size) for size in (3, 4, 5)]
    with pytest.raises(InputError, match=r"no split in \d training.*linear learner"):
        EntityRanker(features=UNPARSED).fit(few)
    assert EntityRanker(features=UNPARSED, learner="linear").fit(few).score([crowd(9)]) == 1


@pytest.mark.parametrize("answers", [(), ("nobody",)])
@pytest.mark.parametrize("learner", LEARNERS)
def test_questions_that_teach_nothing_are_refused(news_dev, learner, answers):
    with pytest.raises(InputError, match="check that the questions have answers"):
        EntityRanker(features=UNPARSED, learner=learner).fit([replace(e, answers=answers) for e in news_dev])


@pytest.mark.parametrize("learner", LEARNERS)
def test_missing_and_infinite_values_give_finite_scores(news_train, learner):
    def unruly(case):
        return np.resize([np.nan, np.inf, -np.inf, 1], case.size)

    ranker = EntityRanker(features=["ngram", unruly], learner=learner, n_estimators=5).fit(news_train)
    assert np.isfinite(ranker.rank([crowd(5)])[0].probabilities).all()


@pytest.mark.parametrize("learner", LEARNERS)
def test_one_and_two_threads_give_one_file(cli, chen, tmp_path, learner):
    for jobs in ("1", "2"):
        cli("train", chen.table, "-o", tmp_path / jobs, "--jobs", jobs, "--learner", learner, "--trees", 8)
    assert (tmp_path / "1").read_bytes() == (tmp_path / "2").read_bytes()


def test_the_seed_changes_the_trees(chen, news_dev):
    first, second = (
        EntityRanker(n_estimators=5, random_state=seed).fit_tables(chen.table) for seed in (1, 2)
    )
    assert first.rank(news_dev) != second.rank(news_dev)


@pytest.mark.parametrize(
    ("alias", "name", "value"),
    [
        ("min_child_samples", "min_data_in_leaf", np.int64(3)),
        ("colsample_bytree", "feature_fraction", np.float32(1)),
        ("eta", "learning_rate", 0.5),
        ("max_leaves", "num_leaves", 2),
        ("random_state", "seed", 7),
        ("n_estimators", "num_iterations", 2),
        ("monotone_constraint", "monotone_constraints", np.full(8, -1)),
    ],
)
def test_lightgbms_aliases_and_numpy_values_take_effect(chen, tmp_path, alias, name, value):
    columns = len(FeatureTable(chen.table).columns)
    value = np.resize(value, columns) if np.ndim(value) else value
    default, by_alias, by_name = (
        EntityRanker(n_estimators=5, lightgbm_params=given).fit_tables(chen.table, valid=chen.table)
        for given in ({}, {alias: value}, {name: value})
    )
    assert default.model_.learner.stored != by_alias.model_.learner.stored == by_name.model_.learner.stored
    by_alias.save(tmp_path / "model")
    assert EntityRanker.load(tmp_path / "model").lightgbm_params == {alias: np.array(value).tolist()}


def test_subsampling_needs_no_second_setting(chen):
    def trees(**settings):
        return (
            EntityRanker(n_estimators=2, lightgbm_params=settings)
            .fit_tables(chen.table)
            .model_.learner.stored
        )

    assert trees(subsample=0.5) == trees(subsample=0.5, subsample_freq=1) != trees()


def test_training_stops_early(chen_ranker):
    assert 0 < chen_ranker.model_.learner.stored.count("\nTree=") < chen_ranker.n_estimators / 2


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"learner": "forest"}, "one of lambdamart, linear"),
        ({"n_estimators": 0}, "at least 1 tree"),
        ({"n_jobs": 0}, "jobs cannot be 0"),
        ({"validation_fraction": 1}, "under 1"),
        ({"lightgbm_params": {"feature_fraction": 7}}, "LightGBM cannot train"),
        ({"lightgbm_params": {"num_leafs": 7}}, "does not know; did you mean 'num_leaf'"),
        ({"lightgbm_params": {"eta": 0.1, "learning_rate": 0.2}}, "sets learning_rate twice"),
        ({"learner": LinearRegression()}, "or a scikit-learn classifier"),
        ({"learner": LogisticRegression}, "or a scikit-learn classifier"),
    ],
)
def test_bad_settings_are_refused_by_fit(news_dev, settings, message):
    ranker = EntityRanker(features=UNPARSED, **settings)
    with pytest.raises(InputError, match=message):
        ranker.fit(news_dev)
