import json
import pickle
from dataclasses import replace

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV

from entityrank import Candidate, Ensemble, Example, InputError, Reranker, load_scorer, write_examples
from entityrank.ranking.scorer import Scorer, ranking_of

QUESTION = Example("Ann Lee met Bo.", "___ waved", answers="Bo")


class Fixed(Scorer):
    def __init__(self, chances):
        self.chances = chances

    def rank_batch(self, examples):
        candidates = [each if isinstance(each, Candidate) else Candidate(each) for each in self.chances]
        return [ranking_of(each.id, candidates, np.log(list(self.chances.values()))) for each in examples]


def test_an_ensemble_multiplies_probabilities_and_matches_aliases():
    scorers = [Fixed({Candidate("Ann Lee", ("Lee",)): 0.8, "Bo": 0.2}), Fixed({"Bo": 0.9, "Lee": 0.1})]
    (ranking,) = Ensemble(scorers, weights=[1, 2]).rank([QUESTION])
    assert ranking.answer == "Bo"
    assert ranking.probabilities[0] == pytest.approx(0.2 * 0.81 / (0.2 * 0.81 + 0.8 * 0.01))


def test_tuning_silences_a_scorer_that_is_always_wrong():
    ensemble = Ensemble([Fixed({"Ann": 0.9, "Bo": 0.1}), Fixed({"Ann": 0.4, "Bo": 0.6})])
    assert ensemble.score([QUESTION]) == 0
    assert ensemble.fit([QUESTION] * 20).score([QUESTION]) == 1
    assert ensemble.weights_[0] == 0


def test_bad_ensembles_are_refused(tmp_path):
    with pytest.raises(InputError, match="one finite weight for each"):
        Ensemble(["frequency"], weights=[1, 2]).rank([QUESTION])
    with pytest.raises(InputError, match="nothing to tune"):
        Ensemble(["frequency"]).fit([replace(QUESTION, answers="Cy")])
    with pytest.raises(InputError, match="has no `save`"):
        Ensemble([Fixed({"Bo": 1})]).save(tmp_path / "ensemble.model")


def test_an_ensembles_file_holds_its_models(cli, chen, news_dev, tmp_path):
    copy, joined = tmp_path / "copy.model", tmp_path / "joined.model"
    copy.write_bytes(chen.model.read_bytes())
    assert "word-distance" in cli("ensemble", copy, "word-distance", "--valid", chen.dev, "-o", joined).err
    expected = Ensemble([copy, "word-distance"]).fit(news_dev).rank(news_dev)
    copy.unlink()
    assert load_scorer(joined).rank(news_dev) == expected


def test_a_clone_keeps_the_scorers_trained_and_forgets_the_tuning(chen_ranker, news_dev):
    ensemble = Ensemble([chen_ranker, "frequency"]).fit(news_dev)
    assert ensemble.get_params(deep=False) == {"scorers": [chen_ranker, "frequency"], "weights": None}
    assert ensemble.scorers_[1].name == "frequency"
    assert ensemble.weights_.tolist() != clone(ensemble).weights_.tolist() == [0.5, 0.5]
    assert clone(ensemble).fit(news_dev).rank(news_dev) == ensemble.rank(news_dev)
    ensemble.set_params(weights=[1, 0])
    assert ensemble.predict(news_dev).tolist() == chen_ranker.predict(news_dev).tolist()


def test_a_grid_search_chooses_among_ensembles(news_dev):
    choices = [["frequency"], ["frequency", "word-distance"]]
    search = GridSearchCV(Ensemble(["no such model"]), {"scorers": choices}, cv=2, error_score="raise")
    assert search.fit(news_dev).best_params_ == {"scorers": choices[1]}


def test_a_pickled_ensemble_holds_its_models(chen, chen_ranker, news_dev, tmp_path):
    (copy := tmp_path / "copy.model").write_bytes(chen.model.read_bytes())
    pickled = pickle.dumps(Ensemble([copy]))
    copy.unlink()
    assert pickle.loads(pickled).predict(news_dev).tolist() == chen_ranker.predict(news_dev).tolist()


def fables(count, question, answer):
    """The frequent candidate is the wrong one."""
    return [
        Example(
            f"a {wrong} came {n} .\nso a {wrong} sat {n} .\nthen the {answer} {deed} {n} .",
            question,
            answers=answer,
            candidates=("dog", "bird"),
            tokenized=True,
        )
        for n in range(count)
        for wrong, deed in [("bird", "barked") if answer == "dog" else ("dog", "flew")]
    ]


def test_reranking_prefers_the_sentence_that_the_training_text_would_hold(cli, tmp_path):
    questions = fables(30, "the ___ barked", "dog") + fables(30, "the ___ flew", "bird")
    write_examples(questions, file := tmp_path / "fables.jsonl")
    cli("rerank", "frequency", file, "--valid", file, "-o", tmp_path / "reranker.model")
    reranker = load_scorer(tmp_path / "reranker.model")
    assert json.loads(cli("evaluate", "frequency", file, "--json").out)["accuracy"] == 0
    assert reranker.score(questions) == 1
    unseen = Example(
        "a dog sat by a bird and a dog", "the ___ flew", candidates=("dog", "bird"), tokenized=True
    )
    for model, answer in (("global", "bird"), ("word_class", "bird"), ("scorer", "dog")):
        reranker.weights_ = {name: float(name == model) for name in reranker.weights_}
        assert reranker.predict([unseen]).tolist() == [answer]


def test_reranking_leaves_the_rest_in_order(news_train, news_dev):
    reranker = Reranker("word-distance", best=2).fit(news_train, valid=news_train)
    for before, after in zip(reranker.scorer_.rank(news_dev), reranker.rank(news_dev), strict=True):
        assert after.candidates[2:] == before.candidates[2:]
        assert sum(after.probabilities) == pytest.approx(1)
    with pytest.raises(InputError, match="call `fit` first"):
        clone(reranker).rank(news_dev)
    assert clone(reranker).get_params() == {"scorer": "word-distance", "best": 2}
