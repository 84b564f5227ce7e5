"""What scikit-learn's users expect beyond `fit` and `predict`."""

from dataclasses import replace
from random import Random

import joblib
import numpy as np
import pytest
from scipy.special import softmax
from sklearn import clone, config_context
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_validate
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

from entityrank import EntityRanker, Example, FeatureExtractor, InputError, feature_frame, load_scorer

FEATURES = ["in_question", "frequency", "ngram", "word_distance"]
NAMES = ["Ann", "Bob", "Cora", "Dev", "Edith", "Finn"]
PASSAGE = "Ada met Bo. Bo sold the ship to Cy."


def linear(**settings):
    return EntityRanker(**{"features": FEATURES, "learner": "linear", **settings})


def roll_calls(count, place):
    """Questions whose answer is the name at this place."""
    random = Random(place)
    casts = [random.sample(NAMES, 3) for _ in range(count)]
    return [
        Example(f"{' and '.join(cast)} came {place} {n} .", "___ won", answers=cast[place], candidates=cast)
        for n, cast in enumerate(casts)
    ]


@pytest.mark.parametrize("model", ["word-distance", "news"])
def test_probabilities_and_scores_follow_the_listed_candidates(model):
    scorer, listed = load_scorer(model), Example(PASSAGE, "___ sold the ship", candidates=["Cy", "Ada", "Bo"])
    questions = [listed, replace(listed, candidates=["Bo", "Bo", "Ada"]), replace(listed, candidates=())]
    chances, scores = scorer.predict_proba(iter(questions)), scorer.decision_function(questions)
    (ranking,) = scorer.rank([listed])
    assert (chances[0, 2], scores[0, 2]) == (ranking.probabilities[0], ranking.scores[0])
    assert chances.argmax(axis=1).tolist() == scores.argmax(axis=1).tolist() == [2, 0, 0]
    assert chances.sum(axis=1) == pytest.approx([1, 1, 0])
    assert np.isneginf(scores[2]).all() and chances[1, 1] == 0


def test_probabilities_of_found_candidates_are_best_first(chen_ranker, news_dev):
    chances, scores = chen_ranker.predict_proba(news_dev), chen_ranker.decision_function(news_dev)
    for row, ranking in zip(chances, chen_ranker.rank(news_dev), strict=True):
        assert tuple(row[row > 0]) == ranking.probabilities
    assert softmax(scores / chen_ranker.model_.temperature, axis=1) == pytest.approx(chances)
    assert chen_ranker.predict_proba([]).shape == (0, 0)


@pytest.mark.parametrize(
    "learner", ["lambdamart", "linear", LogisticRegression(), RandomForestClassifier(5)], ids=str
)
def test_importances_find_the_template_that_matters(learner):
    ranker = EntityRanker(features=["ngram", "position"], learner=learner, n_estimators=5)
    assert not hasattr(ranker, "feature_importances_")
    ranker.fit(roll_calls(80, 0))
    assert ranker.feature_names_[ranker.feature_importances_.argmax()] == "position"
    assert list(ranker.template_importances_) == ["position", "ngram"]
    assert ranker.feature_importances_.sum() == pytest.approx(1)
    assert sum(ranker.template_importances_.values()) == pytest.approx(1)


def test_importances_are_saved(news_dev, tmp_path):
    (ranker := linear().fit(news_dev)).save(tmp_path / "model")
    assert EntityRanker.load(tmp_path / "model").template_importances_ == ranker.template_importances_


@pytest.mark.parametrize("learner", ["lambdamart", "linear", LogisticRegression()], ids=str)
def test_the_heavier_questions_win(learner):
    first, last = roll_calls(60, 0), roll_calls(60, 2)
    ranker = EntityRanker(features=["position"], learner=learner, n_estimators=5, validation_fraction=0)
    for weights, favoured in (([9, 1], first), ([1, 9], last)):
        assert ranker.fit(first + last, sample_weight=np.repeat(weights, 60)).score(favoured) == 1
    assert ranker.score(first + last, sample_weight=np.repeat([1, 3], 60)) == 0.75


def test_a_weight_is_a_number_of_copies(news_dev):
    counts = np.arange(len(news_dev)) % 3
    copies = [example for example, count in zip(news_dev, counts, strict=True) for _ in range(count)]
    weighted = linear(validation_fraction=0).fit(news_dev, sample_weight=counts)
    copied = linear(validation_fraction=0).fit(copies)
    assert weighted.decision_function(news_dev) == pytest.approx(copied.decision_function(news_dev), abs=0.01)


@pytest.mark.parametrize("weights", [[1], [1, -1], [0, 0], [1, np.nan], [[1, 1]]])
def test_bad_weights_are_refused(weights):
    with pytest.raises(InputError, match="sample_weight"):
        linear().fit(roll_calls(2, 0), sample_weight=weights)


@pytest.mark.parametrize("kind", [np.random.RandomState, np.random.default_rng])
def test_a_random_state_gives_a_seed_that_repeats_the_run(kind, news_train, news_dev, tmp_path):
    first, again, other = (
        EntityRanker(features=FEATURES, n_estimators=5, random_state=kind(seed)).fit(news_train)
        for seed in (1, 1, 2)
    )
    assert first.rank(news_dev) == again.rank(news_dev) != other.rank(news_dev)
    first.save(tmp_path / "model")
    assert clone(EntityRanker.load(tmp_path / "model")).fit(news_train).rank(news_dev) == first.rank(news_dev)


@pytest.mark.parametrize(
    "classifier",
    [
        make_pipeline(StandardScaler(), LinearSVC()),
        RandomForestClassifier(20, min_samples_leaf=5),
        HistGradientBoostingClassifier(max_iter=20),
    ],
    ids=["pipeline", "forest", "boosting"],
)
def test_any_classifier_is_a_learner(classifier, news_train, news_dev, tmp_path):
    def unruly(case):
        return np.resize([np.nan, 1], case.size)

    ranker = EntityRanker(features=[*FEATURES, unruly], learner=classifier).fit(news_train)
    assert ranker.score(news_dev) > load_scorer("frequency").score(news_dev) + 0.1
    assert clone(ranker).fit(news_train).rank(news_dev) == ranker.rank(news_dev)
    assert not hasattr(classifier, "classes_")


def test_a_classifier_is_tuned_and_saved_by_scikit_learns_tools(news_dev, tmp_path):
    search = GridSearchCV(linear(learner=LogisticRegression()), {"learner__C": [1e-9, 1]}, cv=2)
    ranker = search.fit(news_dev).best_estimator_
    assert len(set(search.cv_results_["mean_test_score"])) == 2
    with pytest.raises(InputError, match=r"joblib\.dump"):
        ranker.save(tmp_path / "model")
    joblib.dump(ranker, tmp_path / "model")
    assert joblib.load(tmp_path / "model").rank(news_dev) == ranker.rank(news_dev)
    with pytest.raises(InputError, match="takes no sample_weight"):
        linear(learner=KNeighborsClassifier()).fit(news_dev, sample_weight=np.ones(len(news_dev)))


def test_a_pipeline_of_frames_equals_one_of_lists(news_train, news_dev):
    lists = make_pipeline(FeatureExtractor(features=FEATURES), EntityRanker(learner="linear"))
    frames = clone(clone(lists).set_output(transform="pandas")).fit(news_train)
    assert (frames.predict_proba(news_dev) == lists.fit(news_train).predict_proba(news_dev)).all()
    assert frames.score(news_dev) == lists.score(news_dev)
    frame = frames[0].transform(news_dev)
    assert frame.equals(feature_frame(lists[0].transform(news_dev)))
    frame["frequency"] *= 2
    for changed in (frame, frame.head()):
        with pytest.raises(InputError, match="only as its FeatureExtractor gave it"):
            frames[-1].predict(changed)


def test_weights_and_validation_questions_are_routed():
    pytest.importorskip("sklearn", "1.8", reason="an earlier Pipeline.score does not route weights")
    first, last = roll_calls(30, 0), roll_calls(30, 2)
    questions, weights = first + last, np.repeat([1, 9], 30)
    with config_context(enable_metadata_routing=True):
        ranker = EntityRanker(learner="linear").set_fit_request(sample_weight=True, valid=True)
        results = cross_validate(
            make_pipeline(
                FeatureExtractor(features=["position"]), ranker.set_score_request(sample_weight=True)
            ),
            questions,
            cv=GroupKFold(2),
            params={"sample_weight": weights, "groups": np.arange(60) % 2, "valid": last[:5]},
            error_score="raise",
        )
    assert results["test_score"] == pytest.approx([0.9, 0.9])
