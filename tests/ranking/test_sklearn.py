from dataclasses import replace

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_val_predict, cross_val_score
from sklearn.pipeline import Pipeline

from entityrank import EntityRanker, FeatureExtractor, InputError
from entityrank.data.records import example_to_record

FEATURES = ["in_question", "ngram", "word_distance"]
FORMS = {
    "dicts": lambda examples: list(map(example_to_record, examples)),
    "frame": lambda examples: pd.DataFrame(map(example_to_record, examples)).rename(index=lambda n: 999 - n),
    "array": lambda examples: np.array(examples, object),
}


def linear(**settings):
    return EntityRanker(**{"features": FEATURES, "learner": "linear", **settings})


def two_steps():
    return Pipeline(
        [("extract", FeatureExtractor(features=FEATURES)), ("rank", EntityRanker(learner="linear"))]
    )


def split_answers(examples):
    return [replace(example, answers=()) for example in examples], [
        example.answers[0] for example in examples
    ]


@pytest.fixture(scope="module")
def fitted(news_train):
    return linear().fit(news_train)


def test_a_clone_has_the_settings_and_no_model(fitted, news_dev, tmp_path):
    copy = clone(fitted)
    assert copy.get_params() == fitted.get_params()
    for use in (
        lambda: copy.predict(news_dev),
        lambda: copy.save(tmp_path / "m"),
        lambda: copy.warm_up(news_dev[0]),
    ):
        with pytest.raises(NotFittedError):
            use()
    with pytest.raises(NotFittedError):
        FeatureExtractor().transform(news_dev)


def test_a_clone_of_a_loaded_model_trains_to_the_same(chen_ranker, news_train, news_dev):
    assert clone(chen_ranker).fit(news_train).rank(news_dev) == chen_ranker.rank(news_dev)


def test_cross_val_score_equals_a_loop(news_train):
    groups, folds = [example.group for example in news_train], GroupKFold(2)
    expected = [
        linear().fit([news_train[n] for n in train]).score([news_train[n] for n in test])
        for train, test in folds.split(news_train, groups=groups)
    ]
    assert cross_val_score(linear(), news_train, groups=groups, cv=folds).tolist() == expected


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_sklearns_own_accuracy_agrees(news_dev, form):
    questions, answers = split_answers(news_dev)
    own, theirs = (
        cross_val_score(linear(), form(questions), answers, cv=2, scoring=scoring, error_score="raise")
        for scoring in (None, "accuracy")
    )
    assert own.tolist() == theirs.tolist()


def test_cross_val_predict_answers_every_question(news_dev):
    predicted = cross_val_predict(linear(), news_dev, cv=2)
    assert all(answer in example.passage.split() for answer, example in zip(predicted, news_dev, strict=True))


def test_grid_search_picks_the_better_features(fitted, news_train, news_dev):
    search = GridSearchCV(linear(), {"features": [["in_passage"], FEATURES]}, cv=2).fit(news_train)
    assert search.best_params_ == {"features": FEATURES}
    assert search.predict(news_dev).tolist() == fitted.predict(news_dev).tolist()


def test_a_pipeline_equals_the_ranker_alone(fitted, news_train, news_dev):
    pipeline = two_steps().fit(*split_answers(news_train))
    assert pipeline.predict(news_dev).tolist() == fitted.predict(news_dev).tolist()
    assert pipeline.score(*split_answers(news_dev)) == pipeline.score(news_dev) == fitted.score(news_dev)
    assert pipeline[-1].rank(news_dev) == fitted.rank(news_dev)
    assert pipeline[:-1].get_feature_names_out()[0] == "in_question"


def test_grid_search_reaches_into_a_pipeline(news_train):
    search = GridSearchCV(two_steps(), {"extract__features": [["in_passage"], FEATURES]}, cv=2).fit(
        news_train
    )
    assert search.best_params_ == {"extract__features": FEATURES}


def test_features_of_another_extractor_are_refused(fitted, news_dev):
    foreign = FeatureExtractor(features=FEATURES[::-1]).fit_transform(news_dev)
    own = FeatureExtractor(features=FEATURES).fit_transform(news_dev)
    for use in (lambda: fitted.predict(foreign), lambda: linear().fit(own + foreign)):
        with pytest.raises(InputError, match="another feature set"):
            use()


def test_valid_takes_features_too(news_train, news_dev):
    extractor = FeatureExtractor(features=FEATURES)
    by_features = linear().fit(extractor.fit_transform(news_train), valid=extractor.transform(news_dev))
    assert by_features.rank(news_dev) == linear().fit(news_train, valid=news_dev).rank(news_dev)


def test_joblib_pickling(chen_ranker, news_train, news_dev, tmp_path):
    for estimator in (chen_ranker, two_steps().fit(news_train)):
        joblib.dump(estimator, tmp_path / "pickle")
        assert (
            joblib.load(tmp_path / "pickle").predict(news_dev).tolist()
            == estimator.predict(news_dev).tolist()
        )


@pytest.mark.parametrize("form", [*FORMS.values(), iter], ids=[*FORMS, "iterator"])
def test_every_form_of_input_gives_one_model(fitted, news_train, news_dev, form):
    assert linear().fit(form(news_train)).rank(form(news_dev)) == fitted.rank(news_dev)


def test_no_questions(fitted):
    assert fitted.predict([]).tolist() == []
    for use in (fitted.score, linear().fit):
        with pytest.raises(InputError, match="no questions"):
            use([])
