import json
from dataclasses import replace

import numpy as np
import pytest

from entityrank import Candidate, EntityRanker, Example, InputError, explain, load_scorer
from entityrank.ranking.scorer import Scorer, ranking_of

FREQUENCY = load_scorer("frequency")
STORY = Example(
    "Ada King met Bo in Peru.\n\nBo slept.  King repaired the old engine. Later King left.",
    "___ repairs an engine",
    candidates=(Candidate("Ada King", ("King",)), "Bo", "Peru", "Cy"),
    answers=("Bo",),
)


def assert_adds_up(explanation):
    parts = explanation.contributions
    assert explanation.base + sum(each.winner for each in parts) == pytest.approx(explanation.winner.score)
    assert explanation.base + sum(each.rival for each in parts) == pytest.approx(explanation.rival.score)
    lead = explanation.winner.score - explanation.rival.score
    assert sum(each.difference for each in parts) == pytest.approx(lead)


@pytest.mark.parametrize("learner", ["lambdamart", "linear"])
def test_contributions_add_up_to_the_scores(news, learner):
    ranker = EntityRanker(learner=learner, n_estimators=30).fit_tables(news.table)
    for example, ranking in zip(news.dev, ranker.rank(news.dev), strict=True):
        explanation = explain(ranker, example)
        assert explanation.ranking == ranking
        assert (explanation.winner.score, explanation.rival.score) == ranking.scores[:2]
        assert sorted(each.template for each in explanation.contributions) == sorted(news.templates)
        assert_adds_up(explanation)


def test_the_template_that_decides_comes_first(news):
    ranker = EntityRanker(features=["frequency", "ngram"], learner="linear").fit(news.train)
    explanation = explain(ranker, {"passage": "Ada sang well. Bo slept.", "question": "___ slept."})
    assert explanation.winner.candidate == "Bo"
    decisive, idle = explanation.contributions
    assert (decisive.template, idle.template, idle.difference) == ("ngram", "frequency", 0)
    assert decisive.difference > 0


def test_a_pruned_rival_has_no_parts(news, shortlisted):
    example = news.dev[0]
    among_kept = explain(shortlisted.ranker, example)
    assert_adds_up(among_kept)
    pruned = among_kept.ranking.candidates[-1].name
    explanation = explain(shortlisted.ranker, example, against=pruned)
    assert explanation.rival.score == among_kept.ranking.scores[-1]
    assert {each.rival for each in explanation.contributions} == {None}
    total = explanation.base + sum(each.difference for each in explanation.contributions)
    assert total == pytest.approx(explanation.winner.score)
    assert f"pruned {pruned}" in explanation.note
    assert "Adds to the score" in str(explanation)


def test_evidence_is_the_best_matching_sentence_of_each():
    explanation = explain(FREQUENCY, STORY)
    assert explanation.winner.evidence == "King repaired the old engine."
    assert explanation.rival.evidence == "Bo slept."
    assert "Labelled answer: Bo, ranked 2" in str(explanation)


def test_a_baseline_is_one_template():
    explanation = explain(FREQUENCY, STORY, against="peru")
    assert explanation.contributions == (("frequency", 3, 1, 2),)
    assert explain(FREQUENCY, STORY, against="Cy").rival.evidence is None


def test_the_answers_play_no_part(news):
    blind = explain(news.ranker, replace(news.dev[0], answers=()))
    assert blind.to_record() == explain(news.ranker, news.dev[0]).to_record()


def test_any_scorer_gets_a_passage_and_probabilities():
    class Alphabetical(Scorer):
        def rank_batch(self, examples):
            rankings = FREQUENCY.rank_batch(examples)
            return [
                ranking_of(r.id, r.candidates, np.array([float(ord(c.name[0])) for c in r.candidates]))
                for r in rankings
            ]

    explanation = explain(Alphabetical(), STORY)
    assert (explanation.winner.candidate, explanation.contributions) == ("Peru", ())
    assert "cannot be split" in explanation._repr_html_()


@pytest.mark.parametrize(
    ("candidates", "answer", "note"),
    [((), None, "no candidate"), (("Bo",), "Bo", "only one"), (("Cy", "Di"), "Cy", "scores are equal")],
)
def test_few_candidates_and_ties(news, candidates, answer, note):
    explanation = explain(news.ranker, replace(STORY, candidates=candidates))
    assert json.loads(json.dumps(explanation.to_record()))["answer"] == answer
    assert note in str(explanation) and note in explanation._repr_html_()


def test_the_winner_is_shown_where_mentions_overlap():
    inner, outer = Candidate("York", mentions=((4, 8), (14, 18))), Candidate("New York", mentions=((0, 8),))
    page = explain(
        FREQUENCY, Example("New York, not York.", "___ won", candidates=(inner, outer))
    )._repr_html_()
    assert page.count('%">York</span>') == 2


def test_against_must_name_a_loser():
    with pytest.raises(InputError, match="'Di' is not a candidate; the candidates are: 'Ada King', 'Bo'"):
        explain(FREQUENCY, STORY, against="Di")
    with pytest.raises(InputError, match="is the winner"):
        explain(FREQUENCY, STORY, against="King")


def test_the_command(news, cli, tmp_path):
    start, example = ("explain", news.model_file, news.dev_file), news.dev[5]
    record = json.loads(cli(*start, "--id", example.id, "--json", "--html", tmp_path / "why.html").out)
    assert record == {**explain(news.ranker, example).to_record(), "skipped": 0}
    assert record["evidence"] in " ".join(example.passage.split())
    assert (tmp_path / "why.html").read_text().startswith("<!doctype html>")
    assert cli(*start).out.strip() == str(explain(news.ranker, news.dev[0]))
    assert f"the first ids are {news.dev[0].id!r}" in cli(*start, "--id", "nothing", status=2).err
    assert "also an input" in cli(*start, "--html", news.model_file, status=2).err
    assert "is a folder" in cli(*start, "--html", tmp_path, status=2).err
