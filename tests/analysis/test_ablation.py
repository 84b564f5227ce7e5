import json
from dataclasses import replace
from functools import partial

import numpy as np
import pytest

import entityrank
from entityrank import EntityRanker, Example, InputError, evaluate, extract
from entityrank.features.feature_set import load_feature_set
from entityrank.features.featurizer import Featurizer

SMALL = EntityRanker(n_estimators=30)
ablate = partial(entityrank.ablate, seeds=1)


@pytest.fixture(scope="module")
def result(news):
    return ablate(news.table, valid=news.dev, ranker=SMALL)


def by_name(result):
    return {each.name: each for each in result.templates}


def test_the_full_run_is_the_model_that_train_gives(news, result):
    evaluation = evaluate(news.ranker, news.dev)
    assert (result.full, result.full_interval) == (evaluation.accuracy, evaluation.accuracy_interval)
    assert result.training_questions == news.ranker.model_.questions
    assert len(result.notes) == 1 and "leave out the chance in training" in result.notes[0]


def test_three_seeds_are_the_mean_of_three_runs(news):
    arguments = {"valid": news.dev, "only": ["ngram", "position"], "alone": False}
    together = entityrank.ablate(news.table, ranker=EntityRanker(n_estimators=5, random_state=4), **arguments)
    apart = [
        ablate(news.table, ranker=EntityRanker(n_estimators=5, random_state=seed), **arguments)
        for seed in (4, 5, 6)
    ]
    assert len({each.full for each in apart}) > 1 and together.notes == ()
    assert together.full == pytest.approx(np.mean([each.full for each in apart]))
    surer, other = sorted(together.templates, key=lambda each: each.uncorrected_p_value)
    assert surer.change_by_seed == pytest.approx([by_name(each)[surer.name].change for each in apart])
    assert surer.p_value == min(1, 2 * surer.uncorrected_p_value) <= other.p_value


def test_dropping_columns_equals_extracting_without_the_template(news, result):
    def accuracy(features):
        return EntityRanker(features=features, n_estimators=30).fit(news.train).score(news.dev)

    worth = by_name(result)["word_distance"]
    assert worth.without == accuracy([name for name in news.templates if name != "word_distance"])
    assert worth.alone == accuracy(["word_distance"])
    assert worth.change == pytest.approx(worth.without - result.full)
    assert worth.change_interval[0] <= worth.change <= worth.change_interval[1]


def test_a_constant_template_alone_chooses_the_earliest_mention(news, result):
    first = [min(e.candidates, key=lambda c: c.mentions[0]).name in e.answers for e in news.dev]
    assert by_name(result)["in_passage"].alone == np.mean(first)


def test_questions_without_a_right_candidate_count_as_wrong(news, result):
    hopeless = [
        replace(news.dev[0], answers=("Nobody",)),
        Example("it rained all day", "___ rained", answers=("it",), candidates=()),
    ]
    more = ablate(news.table, valid=[hopeless[1], *news.dev, *hopeless], ranker=SMALL, only=["ngram"])
    assert more.questions == len(news.dev) + 3
    assert more.full * more.questions == pytest.approx(result.full * result.questions)
    assert ablate(news.table, valid=hopeless[1:], ranker=SMALL, only=["ngram"]).full == 0


def test_the_scored_answers_do_not_steer_training(news, result):
    # Were training stopped on `valid`, these wrong labels would change the right ones' outcomes.
    misled = [replace(e, answers=(e.candidates[-1].name,)) for e in news.dev] * 5
    together = ablate(news.table, valid=news.dev + misled, ranker=SMALL, only=["ngram"], alone=False)
    assert together.full == news.ranker.score(news.dev + misled)


def test_the_scored_questions_are_extracted_once(news, monkeypatch):
    sizes, featurize = [], Featurizer.featurize

    def counting(self, examples, training=False):
        sizes.append(len(examples))
        return featurize(self, examples, training)

    monkeypatch.setattr(Featurizer, "featurize", counting)
    ablate(news.table, valid=iter(news.dev), ranker=EntityRanker(learner="linear"))
    assert sum(sizes) == len(news.dev)


def test_templates_go_together_and_take_their_relative_columns(news, tmp_path):
    (tmp_path / "set.toml").write_text('templates = ["frequency", "position"]\nrelative = ["frequency"]')
    extract(news.train, tmp_path / "table", features=tmp_path / "set.toml")
    only = ["frequency", "frequency+position"]
    result = ablate(tmp_path / "table", valid=news.dev, ranker=SMALL, only=only)
    assert [(each.name, each.columns) for each in result.templates] == [(only[0], 3), (only[1], 4)]
    assert result.templates[1].alone == result.full


def test_a_users_template_comes_from_the_ranker(news, tmp_path):
    def name_length(case):
        return [len(candidate.name) for candidate in case.candidates]

    extract(news.train, tmp_path / "table", features=["frequency", name_length])
    ranker = EntityRanker(features=[name_length], learner="linear")
    result = ablate(tmp_path / "table", valid=news.dev, ranker=ranker)
    assert list(by_name(result)) == ["frequency", "name_length"]
    assert not hasattr(ranker, "model_")
    with pytest.raises(InputError, match="--features"):
        ablate(tmp_path / "table", valid=news.dev, ranker=EntityRanker(features="chen2016"))


def test_scoring_on_training_groups_is_pointed_out(news):
    result = ablate(news.table, valid=news.train[:9], ranker=SMALL, only=["ngram"], alone=False)
    assert "9 of the scored questions share a group" in result.notes[-1]


def test_answers_that_a_shortlist_pruned_count_as_wrong(news, shortlisted):
    questions = [*news.dev, *(replace(e, answers=(e.candidates[-1].name,)) for e in news.dev)]
    result = ablate(shortlisted.table, valid=questions, ranker=shortlisted.ranker, only=["frequency"])
    ranks = [outcome.rank for outcome in evaluate(shortlisted.ranker, questions).outcomes]
    assert max(ranks) > 2
    assert result.full == ranks.count(1) / len(questions)
    assert f"answer to {np.mean(np.array(ranks) <= 2):.1%} of" in result.notes[1]
    assert "--refit" in result.notes[1]


def test_questions_give_what_their_table_gives(news, result, cli):
    ranker = EntityRanker(features=news.templates, n_estimators=30)
    for refit in (False, True):  # there is no first stage here to refit
        found = ablate(train=iter(news.train), valid=news.dev, ranker=ranker, only=["ngram"], refit=refit)
        assert found.templates[0][:5] == by_name(result)["ngram"][:5]
    start = ("--valid", news.dev_file, "--refit", "--only", "ngram", "--features", "ngram", "--json")
    assert json.loads(cli("ablate", news.train_file, *start).out)["refit"]
    assert "needs passages" in cli("ablate", news.table, *start, status=2).err


def test_refitting_finds_what_the_first_stage_hid(tmp_path):
    """The answer is the name that the question lacks, which several of the first stage's inputs tell."""

    def question(number):
        names = np.random.default_rng(number).permutation(["@entity0", "@entity1"])
        passage = f"@entity0 . @entity1 . day{number}"
        return Example(passage, f"@placeholder . . . . . . {names[0]}", answers=(names[1],), tokenized=True)

    telling = ["in_question", "soft_match", "sentence_relevance", "company", "question_shape"]
    (tmp_path / "set.toml").write_text(f"templates = {[*telling, 'mention_model']}\n[shortlist]")
    ranker = EntityRanker(features=tmp_path / "set.toml", learner="linear")
    arguments = {"train": list(map(question, range(150))), "valid": list(map(question, range(150, 250)))}
    only = ["+".join(telling)]
    kept, refitted = (
        ablate(**arguments, ranker=ranker, only=only, alone=False, refit=refit) for refit in (False, True)
    )
    assert kept.full == refitted.full == kept.templates[0].without == 1
    assert refitted.templates[0].without < 0.7


def test_a_stage_goes_with_its_template():
    fast = load_feature_set("fast")
    assert fast.without({"gender"}).stages == fast.stages and not fast.without({"mention_model"}).stages
    assert not [column for column in fast.without({"soft_match"}).columns if "soft_match" in column]


def test_bad_arguments(news):
    with pytest.raises(InputError, match="no template 'ngrams'; choose from in_passage"):
        ablate(news.table, valid=news.dev, only=["frequency+ngrams"])
    with pytest.raises(InputError, match="has no answer"):
        ablate(news.table, valid=[replace(news.dev[0], answers=())])
    with pytest.raises(InputError, match="no questions"):
        ablate(news.table, valid=[])
    with pytest.raises(InputError, match="at least 1 training question"):
        ablate(news.table, valid=news.dev, train_limit=0)
    with pytest.raises(InputError, match="at least one feature table"):
        ablate(valid=news.dev)


def test_the_command(news, result, cli, tmp_path):
    start = ("ablate", news.table, "--valid", news.dev_file, "--trees", 30, "--seeds", 1)
    record = json.loads(cli(*start, "--json", "--html", tmp_path / "a.html").out)
    assert record["full"] == result.full
    assert [(t["name"], t["without"], t["alone"]) for t in record["templates"]] == [
        (t.name, t.without, t.alone) for t in result.templates
    ]
    assert "word_distance" in (tmp_path / "a.html").read_text()
    cheap = cli(*start, "--no-alone", "--train-limit", 80, "--only", "ngram", "--limit", 20).out
    assert "of 20 questions, after training on 80" in cheap
    assert "ngram" in cheap and "Alone" not in cheap and "position" not in cheap


def test_the_command_refuses_a_table_to_score_and_an_input_to_overwrite(news, cli):
    assert "questions themselves" in cli("ablate", news.table, "--valid", news.table, status=2).err
    refused = cli("ablate", news.table, "--valid", news.dev_file, "--html", news.dev_file, status=2)
    assert "also an input" in refused.err
