import csv
import json
from dataclasses import replace

import numpy as np
import pytest

from entityrank import (
    Candidate,
    Example,
    InputError,
    audit,
    evaluate,
    load_scorer,
    make_cloze,
    read_documents,
    read_examples,
)
from entityrank.ranking.scorer import Scorer, ranking_of

PASSAGE = (
    "Ada repaired the broken engine at dawn . Snow covered the northern road . Bo waited . "
    "Nothing moved . Cy met Cy ."
)


def asked(question, answer, **fields):
    fields = {"passage": PASSAGE, "candidates": ("Di", "Cy", "Bo", "Ada"), **fields}
    return Example(question=question, answers=(answer,), tokenized=True, **fields)


def anonymous(question, answer, passage="@entity4 met @entity9 . @entity9 left ."):
    return Example(passage, question, answers=(answer,), tokenized=True)


def test_each_kind_follows_its_rule():
    kinds = {
        asked("___ repaired the broken pump", "Ada"): "exact match",
        asked("engines get repairs from ___", "Ada"): "paraphrase",
        asked("snow on a northern road stops ___", "Bo"): "several sentences",
        asked("___ buys petrol , tyres and an engine", "Ada"): "partial clue",
        asked("___ buys petrol", "Ada"): "no clue",
        asked("___ praises Ada", "Ada"): "no clue",
        asked("it was ___ of the day", "Bo", passage="so it was Bo of the hills"): "no clue",
        asked("___ buys petrol", "Di"): "answer missing",
        asked("___ buys oil", "Eve"): "answer missing",
    }
    result = audit(list(kinds))
    assert [each.kind for each in result.findings] == list(kinds.values())
    assert [each.questions for each in result.kinds] == [1, 1, 1, 1, 3, 2]
    assert result.kinds[0].scorers["word-distance"].accuracy == 1
    assert result.kinds[0].scorers["frequency"].accuracy == 0
    assert [result.checks[name] for name in ("not_a_candidate", "not_in_passage", "in_question")] == [1, 1, 1]
    assert "automatic" in str(result)


def test_options_are_traced_by_their_words():
    options = ("Engines .", "A road that snow had covered .", "Fly to a home .")
    kinds = {
        asked("What did Ada repair?", options[0], candidates=options): "paraphrase",
        asked("What keeps drivers from travelling north?", options[1], candidates=options): "partial clue",
        asked("What will Bo do?", options[2], candidates=options): "no clue",
        asked("Bo will ___", options[2], candidates=options): "no clue",
        asked("What will Cy do?", "Sing.", candidates=options): "answer missing",
        asked("What did Ada repair at dawn?", "the broken engine", candidates=None): "paraphrase",
    }
    result = audit(list(kinds))
    assert [each.kind for each in result.findings] == list(kinds.values())
    assert result.checks["not_in_passage"] == 0
    assert [band.answers for band in result.bias["length"]] == [1, 2, 1]
    assert set(result.bias) == {"listed", "length"}


def test_partial_input_baselines_find_what_each_part_gives_away():
    def accuracies(wording):
        random, questions = np.random.default_rng(0), []
        for number in range(120):
            options = [f"{word} w{number}" for word in random.permutation(["red", "tan", "sky", "ash"])]
            passage, question = wording(options[0])
            fields = {"passage": f"{passage} on day{number}", "candidates": tuple(sorted(options))}
            questions.append(asked(question, options[0], **fields))
        return [each.accuracy for each in audit(questions).partial_input.values()]

    chance = pytest.approx(0.25, abs=0.12)
    assert accuracies(lambda answer: ("it rained", f"Was it {answer} ?")) == [1, chance]
    assert accuracies(lambda answer: (f"it was {answer}", "What was it ?")) == [chance, 1]
    # Were a baseline scored on what it learnt from, these words would give every answer away.
    assert accuracies(lambda answer: ("it rained", "What was it ?")) == [chance, chance]


def test_slices_and_counts(news):
    questions = [replace(e, extra={"level": n % 3 * 5} if n else {}) for n, e in enumerate(news.dev)]
    result = audit(questions, by="level")
    assert [each.value for each in result.slices] == ["0", "5", "10", "(none)"]
    alone = evaluate(load_scorer("frequency"), questions[1::3])
    assert result.slices[1].scorers["frequency"] == (alone.accuracy, alone.accuracy_interval)
    right = sum(each.right["frequency"] for each in result.findings)
    assert result.to_record()["scorers"][0]["count"] == right
    assert f"{right / len(questions):.1%} ({right}; " in str(result)
    with pytest.raises(InputError, match="no field 'levels'; choose from level, group"):
        audit(questions, by="levels")


def test_a_name_matches_its_alias():
    people = ("Bo", Candidate("Ada King", ("Countess",)))
    example = asked("Ada King thanks ___", "Bo", passage="Bo helped the Countess .", candidates=people)
    assert audit([example]).findings[0].kind == "paraphrase"


def test_bias_is_set_against_chance():
    result = audit([asked("___ won", "Ada"), asked("___ lost", "Ada"), asked("___ drew", "Cy")])
    shares = {order: [band.share for band in bands] for order, bands in result.bias.items()}
    assert shares["position"] == pytest.approx([2 / 3, 0, 1 / 3])
    assert shares["frequency"] == pytest.approx([1 / 3, 2 / 3, 0])
    assert shares["listed"] == pytest.approx([0, 1 / 3, 0, 2 / 3])
    assert [band.chance for band in result.bias["listed"]] == [result.chance] * 4 == [0.25] * 4
    assert "listed" not in audit([anonymous("___ left", "@entity9")]).bias


def test_shares_of_many_places_add_up():
    passage = " ".join(f"@entity{n}" for n in range(14))
    bands = audit([anonymous("___ left", f"@entity{n}", passage) for n in range(14)]).bias["position"]
    assert [14 * band.share for band in bands] == pytest.approx([1, 1, 1, 1, 6, 4])
    assert [band.chance for band in bands] == pytest.approx([band.share for band in bands])


def test_duplicates_ignore_case_blanks_and_marker_numbers():
    renumbered = "@entity1 MET  @entity0 . @entity0 left ."
    result = audit(
        [
            anonymous("___ left", "@entity9"),
            anonymous("@placeholder Left", "@entity0", renumbered),
            anonymous("___ met someone", "@entity4"),
            anonymous("XXXXX met someone", "@entity0", renumbered),
        ]
    )
    assert [each.checks for each in result.findings] == [
        (),
        ("duplicate",),
        ("conflict",),
        ("duplicate", "conflict"),
    ]
    assert [bool(each.doubt) for each in result.findings] == [False, False, True, True]


def test_other_candidates_make_another_question():
    result = audit([asked("Who?", "Ada"), asked("Who?", "Bo", candidates=("Bo", "Cy"))])
    assert result.checks["duplicate"] == result.checks["conflict"] == 0


def test_overlap_with_training_at_three_strengths(news):
    seen = news.train[0]
    edited = replace(seen, passage=seen.passage + " Nobody was available for comment .")
    examples = [seen, replace(seen, question="___ is new here"), edited, news.dev[0]]
    result = audit(examples, train=iter(news.train))
    levels = ("question_in_training", "passage_in_training", "similar_in_training")
    assert [tuple(c for c in each.checks if c in levels) for each in result.findings] == [
        levels[skipped:] for skipped in range(4)
    ]
    assert ["similar_passage" in each.checks for each in result.findings] == [False, False, True, False]
    assert levels[0] not in audit(examples).checks


def test_a_question_copied_from_around_another_candidate_is_doubted():
    question = "___ repaired the broken engine at night"
    wrong, right = (audit([asked(question, answer)]).findings[0] for answer in ("Bo", "Ada"))
    assert (wrong.doubt, right.doubt) == ("5 tokens around the blank stand around Ada", "")


def test_only_a_sure_model_casts_doubt():
    class Leaning(Scorer):
        def __init__(self, lead):
            self.scores = np.array([0, 0, 0, lead], float)

        def rank_batch(self, examples):
            return [ranking_of(e.id, e.candidates, self.scores) for e in examples]

    crowded = asked("___ won", "Bo", passage="Bo " + "Cy " * 20)
    assert audit([crowded], models={"mild": Leaning(2)}).findings[0].doubt == ""
    sure = audit([crowded], models={"sure": Leaning(9)})
    assert sure.to_record()["likely_label_errors"] == [{"id": crowded.id, "reason": "sure gives Ada 100%"}]
    assert sure.hard == []


def test_scores_and_the_hard_subset(news):
    examples = [*news.dev, replace(news.dev[0], question="___ is absent", answers=("Nobody",))]
    result = audit(examples, models={"mine": news.ranker})
    scorers = {name: news.ranker if name == "mine" else load_scorer(name) for name in result.scorers}
    for name, scorer in scorers.items():
        alone = evaluate(scorer, examples)
        assert result.scorers[name] == (alone.accuracy, alone.accuracy_interval)
        assert scorer.score(result.hard) == 0
    assert examples[-1] not in result.hard
    assert len(audit(examples).hard) == round((1 - result.any_baseline.accuracy) * len(examples)) - 1


def test_questions_without_candidates():
    result = audit([asked("___ won", "Ada", candidates=())])
    assert (result.chance, result.bias, result.checks["not_a_candidate"]) == (0, {}, 1)
    assert "answer missing" in result._repr_html_()


def test_cells_never_become_formulas(tmp_path):
    texts = ["=1+1", "+1", "-1+1", "@entity1", "\t=1", " =1", 'plain, "quoted"\n=1;=2']
    audit([asked(f"{text} ___", text, id=text) for text in texts]).save_csv(tmp_path / "rows.csv")
    with (tmp_path / "rows.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["id"] for row in rows] == [f"'{text}" for text in texts[:-1]] + texts[-1:]
    assert not any(cell.lstrip().startswith(tuple("=+-@")) for row in rows for cell in row.values())


def test_bad_arguments(news):
    with pytest.raises(InputError, match="no questions"):
        audit([])
    with pytest.raises(InputError, match="has no answer"):
        audit([Example("Ada sang.", "___ sang")])
    with pytest.raises(InputError, match="baseline's name"):
        audit(news.dev, models={"frequency": news.ranker})
    with pytest.raises(InputError, match="read_examples"):
        audit(news.dev, train="train.jsonl")


def test_the_command(news, cli, tmp_path):
    hard, rows, page = (tmp_path / name for name in ("hard.jsonl.gz", "rows.csv", "audit.html"))
    start = ("audit", news.dev_file, "--model", news.model_file, "--train", news.train_file)
    record = json.loads(cli(*start, "--json", "--hard", hard, "--csv", rows, "--html", page).out)
    assert record["questions"] == len(news.dev) == sum(each["questions"] for each in record["kinds"])
    assert record["scorers"][-1]["accuracy"] == news.ranker.score(news.dev)
    assert record["checks"]["similar_in_training"] == 0
    exported = list(read_examples(hard))
    assert len(exported) == record["hard"] > 0 and set(exported) < set(news.dev)
    assert len(rows.read_text().splitlines()) == len(news.dev) + 1
    assert "Position bias" in page.read_text()
    assert "also an input" in cli(*start, "--hard", news.train_file, status=2).err
    assert "two outputs" in cli(*start, "--hard", rows, "--csv", rows, status=2).err


def test_made_questions_reveal_the_official_ones_from_the_same_stories(data_folder):
    official = read_examples(data_folder / "cnn" / "dev-questions.tgz")
    made = make_cloze(read_documents(data_folder / "cnn" / "stories-valid.tar.xz"), anonymize=True)
    # 69 of the official questions are on validation stories.
    assert 62 <= audit(official, train=made).checks["similar_in_training"] <= 72
