"""The rules that keep the figures honest. That of synthetic questions is tested with `make-cloze`."""

import random
import re
from dataclasses import replace

import pandas as pd
import pytest

from entityrank import (
    EntityRanker,
    Example,
    evaluate,
    extract,
    load_scorer,
)
from entityrank.features.table import FeatureTable
from entityrank.ranking.baselines import BASELINES
from entityrank.ranking.scorer import stream_rankings

pytestmark = pytest.mark.slow

FEATURE_SETS = ["chen2016", "full", "fast"]


@pytest.fixture(scope="module")
def tables(chen, news_train, tmp_path_factory):
    folder = tmp_path_factory.mktemp("honesty")
    full = extract(news_train, folder / "full", features="full")
    fast = extract(news_train, folder / "fast", features="fast", like=full.folder)
    return {"chen2016": FeatureTable(chen.table), "full": full, "fast": fast}


@pytest.fixture(scope="module")
def scorers(tables):
    rankers = {name: EntityRanker(n_estimators=30).fit_tables(tables[name].folder) for name in FEATURE_SETS}
    linear = EntityRanker(learner="linear").fit_tables(tables["full"].folder)  # shows any change in a column
    return rankers | {"full-linear": linear} | {name: load_scorer(name) for name in BASELINES}


@pytest.fixture(params=[*FEATURE_SETS, "full-linear", *BASELINES])
def scorer(request, scorers):
    return scorers[request.param]


def renumbered(text):
    return re.sub(r"(?<=@entity)\d+", lambda number: str(500 - 7 * int(number[0])), text)


def with_names(example):
    """The question as raw text, with its names put back and listed as candidates."""
    names = dict(example.entity_names)

    def restored(text):
        return re.sub(r"@entity\d+", lambda marker: names[marker[0]], text)

    candidates = [*dict.fromkeys(names.values()), "Nobody", "Absent"]
    return Example(restored(example.passage), restored(example.question), candidates=candidates)


def test_renumbering_the_entities_changes_nothing(scorer, news_dev):
    others = [replace(e, passage=renumbered(e.passage), question=renumbered(e.question)) for e in news_dev]
    for before, after in zip(scorer.rank(news_dev), scorer.rank(others), strict=True):
        assert [c.name for c in after.candidates] == [renumbered(c.name) for c in before.candidates]
        assert after.scores == before.scores


def test_reordering_the_candidates_changes_nothing(scorer, news_dev):
    listed, generator = list(map(with_names, news_dev)), random.Random(0)
    shuffled = [replace(e, candidates=generator.sample(e.candidates, len(e.candidates))) for e in listed]
    assert scorer.rank(shuffled) == scorer.rank(listed)


def test_ties_go_to_the_earliest_mention_and_then_by_text(news_dev):
    indifferent = EntityRanker(features=["in_passage"], learner="linear").fit(news_dev)
    question = Example("Zoe met Max and Amy.", "___ left.", candidates=["Cy", "Amy", "Max", "Bo", "Zoe"])
    for scorer in (indifferent, load_scorer("frequency")):
        (ranking,) = scorer.rank([question])
        assert len(set(ranking.scores[:3])) == len(set(ranking.scores[3:])) == 1
        assert [candidate.name for candidate in ranking.candidates] == ["Zoe", "Max", "Amy", "Bo", "Cy"]


def test_removing_the_answers_and_hidden_names_changes_nothing(scorer, news_dev):
    assert scorer.rank([replace(e, answers=(), entity_names=()) for e in news_dev]) == scorer.rank(news_dev)


def test_the_blanks_spelling_changes_nothing(scorer, news_dev):
    respelt = [replace(e, question=e.question.replace("@placeholder", "XXXXX")) for e in news_dev]
    assert scorer.rank(respelt) == scorer.rank(news_dev)


def test_a_training_groups_name_changes_nothing(scorer, news_train):
    seen = news_train[:20]
    assert scorer.rank([replace(example, group="new") for example in seen]) == scorer.rank(seen)


def test_the_batch_changes_nothing(scorer, news_dev, monkeypatch):
    monkeypatch.setenv("ENTITYRANK_CACHE_MB", "0")  # or every run would share the first one's parses
    together = scorer.rank(news_dev)
    assert [scorer.rank([example])[0] for example in news_dev] == together
    assert scorer.rank(news_dev[::-1])[::-1] == together


def test_the_number_of_jobs_changes_nothing(scorer, news_dev):
    assert list(stream_rankings(scorer, news_dev, jobs=2)) == scorer.rank(news_dev)


@pytest.mark.parametrize("name", ["chen2016", "full", "full-linear"])
def test_a_warm_cache_changes_nothing(scorers, news_dev, empty_cache, name):
    cold = scorers[name].rank(news_dev)
    assert list(empty_cache.glob("parses/*.sqlite"))
    assert scorers[name].rank(news_dev) == cold


def test_a_question_whose_answer_is_no_candidate_counts_as_wrong(scorer, news_dev):
    won = replace(news_dev[0], answers=scorer.predict(news_dev[:1]))
    examples = [won, replace(won, answers=["@entity999"]), replace(won, candidates=())]
    result = evaluate(scorer, examples)
    assert (result.questions, result.accuracy, result.mrr) == (3, 1 / 3, 1 / 3)
    assert scorer.score(examples) == 1 / 3


@pytest.mark.parametrize("name", FEATURE_SETS)
def test_pruned_candidates_are_still_ranked(scorers, news_dev, name):
    for example, ranking in zip(news_dev, scorers[name].rank(news_dev), strict=True):
        assert sorted(c.name for c in ranking.candidates) == sorted(
            set(re.findall(r"@entity\d+", example.passage))
        )


@pytest.mark.parametrize("name", FEATURE_SETS)
def test_statistics_travel_in_the_model(scorers, news_dev, tmp_path, name):
    scorers[name].save(tmp_path / "model")
    assert EntityRanker.load(tmp_path / "model").rank(news_dev) == scorers[name].rank(news_dev)


def test_groups_set_aside_and_jobs_play_no_part_in_the_statistics(tables, news_train, tmp_path):
    set_aside = set(pd.read_parquet(tables["full"].folder).query("set_aside").group)
    rewritten = [
        replace(
            e,
            passage=f"{e.passage} and the @entity0 said so .",
            question="@placeholder said so",
            answers="@entity0",
        )
        if e.group in set_aside
        else e
        for e in news_train
    ]
    assert rewritten != news_train
    table = extract(rewritten, tmp_path / "table", features="full", jobs=2)
    assert table.fingerprint == tables["full"].fingerprint


def test_no_training_row_sees_an_answer_of_its_own_group(tables, news_train, tmp_path):
    group = pd.read_parquet(tables["full"].folder).query("not set_aside").group.iloc[0]
    answers = [["@entity1" if e.answers == ("@entity0",) else "@entity0"] for e in news_train]
    changed = [
        replace(e, answers=a) if e.group == group else e for e, a in zip(news_train, answers, strict=True)
    ]
    full = extract(changed, tmp_path / "full", features="full")
    fast = extract(changed, tmp_path / "fast", features="fast", like=full.folder)
    for name, table in {"full": full, "fast": fast}.items():
        before, after = (pd.read_parquet(each.folder).drop(columns="label") for each in (tables[name], table))
        assert not before.equals(after), "the answers should reach the rows of other groups"
        own_rows = (rows[rows.group == group].reset_index(drop=True) for rows in (before, after))
        pd.testing.assert_frame_equal(*own_rows, check_exact=True)


@pytest.mark.parametrize("seed", range(3))
def test_splits_are_by_group_with_repeated_passages_in_one(news_train, tmp_path, seed):
    # Each story comes under two names; and the first two stories share a name, which joins all of theirs.
    first, second = list(dict.fromkeys(example.group for example in news_train))[:2]
    copies = [
        replace(e, group="shared" if e.group in (first, second) else f"copy {e.group}") for e in news_train
    ]
    examples = news_train + copies
    table = extract(examples, tmp_path / "table", features="frequency", validation_fraction=0.4, seed=seed)
    rows = pd.read_parquet(table.folder).drop_duplicates("question_number")
    stories = [first if example.group == second else example.group for example in news_train] * 2
    assert (rows.groupby(stories)[["group", "set_aside"]].nunique() == 1).all(axis=None)
    assert rows.set_aside.sum() == table.set_aside == pytest.approx(0.4 * len(examples), rel=0.15)
