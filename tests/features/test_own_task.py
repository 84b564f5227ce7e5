"""A ranking task of the user's own: anchors, given numbers, and "none of these"."""

import json
import logging
import pickle
from dataclasses import replace
from random import Random

import numpy as np
import pandas
import pytest
from sklearn.model_selection import cross_val_predict

import entityrank
from entityrank import Candidate, EntityRanker, Example, InputError, evaluate, read_examples, write_examples
from entityrank.data.records import as_examples

NAMES = ["Ada", "Bo", "Cy", "Di", "Ed", "Flo"]


def bids(count, seed=0, none_share=0.0):
    """The cheapest bid wins, unless even that is over the budget."""
    random, rows = Random(seed), []
    for number in range(count):
        names = random.sample(NAMES, random.randint(2, 5))
        is_none = random.random() < none_share
        prices = random.sample(range(70, 100) if is_none else range(10, 50), len(names))
        rows.append(
            {
                "passage": f"Tender {number} drew bids from {', '.join(names)}.",
                "question": "Who won?",
                "candidates": [{"name": n, "data": {"price": p}} for n, p in zip(names, prices, strict=True)],
                "data": {"lots": random.randint(1, 4), "region": "north"},
                "answer": None if is_none else names[int(np.argmin(prices))],
                "unanswerable": is_none,
            }
        )
    return rows


def one(**record):
    columns = record.pop("columns", None)
    return next(
        read_examples([{"passage": "Ada met Bo. She left.", "question": "Who?", **record}], columns=columns)
    )


@pytest.mark.parametrize("anchor", [[12, 15], (12.0, 15.0), "[12, 15]", "12|15", np.array([12, 15])])
def test_an_anchor_is_read_however_it_is_written(anchor):
    assert one(anchor=anchor).anchor == (12, 15)


def test_columns_make_an_anchor_and_data():
    example = one(s="12", e="15", Size="2.5", ok="TRUE", zip="007", columns="anchor=s+e,data=size+ok+zip")
    assert (example.anchor, example.data, example.extra) == (
        (12, 15),
        {"Size": 2.5, "ok": True, "zip": "007"},
        {},
    )
    assert one(size=3, columns={"data": "size"}).data == {"size": 3}


def test_a_column_that_only_has_the_name_stays_extra(tmp_path):
    example = one(anchor="Ann Lee", data="12/03/2020")
    assert (example.anchor, example.data) == (None, {})
    write_examples([example], tmp_path / "q.jsonl")
    assert next(read_examples(tmp_path / "q.jsonl")).extra == {"anchor": "Ann Lee", "data": "12/03/2020"}


@pytest.mark.parametrize(
    "record", [{"anchor": [12, 99]}, {"anchor": [3, 3]}, {"at": "She", "columns": "anchor=at"}]
)
def test_an_anchor_outside_the_passage_is_refused(record):
    with pytest.raises(InputError, match=r"the anchor must be \[start, end\]"):
        one(**record)


def test_an_anchor_moves_with_composed_accents():
    example = one(passage="Zoe\u0308 ran. She won.", anchor=[10, 13])
    assert example.passage[slice(*example.anchor)] == "She"


@pytest.mark.parametrize("ending", ["jsonl", "csv", "parquet"])
def test_files_and_frames_give_the_same_questions(ending, tmp_path):
    rows = [row | {"anchor": [0, 6]} for row in bids(5)]
    examples, path = list(read_examples(rows)), tmp_path / f"bids.{ending}"
    if ending == "jsonl":
        write_examples(examples, path)
    else:
        getattr(pandas.DataFrame(rows), f"to_{ending}")(path)
    assert list(read_examples(path)) == examples == list(read_examples(pandas.DataFrame(rows)))
    assert examples[0].data["region"] == "north" and "price" in examples[0].candidates[0].data


def test_a_candidates_other_keys_are_kept_and_named_once(caplog):
    rows = [
        {"passage": f"Ada met Bo {n}.", "question": "Who?", "candidates": [{"name": "Ada", "age": n}]}
        for n in (3, 4)
    ]
    assert [each.candidates[0].data for each in read_examples(rows)] == [{"age": 3}, {"age": 4}]
    assert caplog.text.count("keys 'age'") == 1


def test_a_template_sees_the_anchor_and_data_but_no_extra():
    seen = []

    def spy(case):
        seen.append(
            (case.anchor, case.anchor_tokens, case.anchor_span.text, case.data, case.candidates[0].data)
        )
        assert "secret" not in repr(vars(case))
        return np.zeros(case.size)

    candidates = (Candidate("Ada", data={"age": 36}), "Bo")
    example = Example(
        "Ada met Bo. She left.",
        "Who?",
        candidates=candidates,
        anchor=(12, 15),
        data={"n": 1},
        extra={"x": "secret"},
    )
    entityrank.FeatureExtractor(features=[spy]).fit_transform([example])
    assert seen == [((12, 15), (4, 5), "She", {"n": 1}, {"age": 36})]


def test_given_has_a_column_for_each_number_and_survives_saving(tmp_path):
    ranker = EntityRanker(features="given", learner="linear").fit(bids(60))
    assert ranker.feature_names_.tolist() == ["given.price", "given.lots"]
    ranker.save(tmp_path / "m.model")
    assert EntityRanker.load(tmp_path / "m.model").score(bids(40, seed=1)) == 1


def test_given_tells_an_empty_value_from_a_forgotten_column():
    rows = bids(30)
    extractor = entityrank.FeatureExtractor(features="given").fit(rows)
    assert np.isnan(extractor.transform([rows[0] | {"data": {"lots": None}}])[0].matrix[:, 1]).all()
    with pytest.raises(InputError, match="learnt from 'lots'"):
        extractor.transform([rows[0] | {"data": {}}])
    with pytest.raises(InputError, match="holds numbers, but also 'two'"):
        extractor.transform([rows[0] | {"data": {"lots": "two"}}])
    with pytest.raises(InputError, match="found no number"):
        entityrank.FeatureExtractor(features="given").fit([one(candidates=["Ada", "Bo"], size=3)])


def noisy(rows, leak):
    """Prices that mean nothing, beside a column that holds the label."""
    random = Random(0)
    for row in rows:
        names = [each["name"] for each in row["candidates"]]
        for each in row["candidates"]:
            each["data"] = {"price": random.random()} | (
                {"won": each["name"] == row["answer"]} if leak == "won" else {}
            )
        row["data"] = {"place": names.index(row["answer"]) if leak == "place" else random.randint(0, 3)}
    return rows


@pytest.mark.parametrize("leak", ["won", "place", None])
def test_a_given_column_that_holds_the_label_is_reported(leak, caplog):
    with caplog.at_level(logging.WARNING):
        EntityRanker(features="given", learner="linear").fit(noisy(bids(80), leak))
    reported = [
        record.message.split()[2] for record in caplog.records if "may hold the label" in record.message
    ]
    assert reported == ([f"given.{leak}"] if leak else [])


def test_a_given_column_that_marks_the_unanswerable_is_reported(caplog):
    rows = [row | {"data": {"void": row["unanswerable"], "lots": 2}} for row in bids(80, none_share=0.3)]
    EntityRanker(features="given", learner="linear").fit(rows)
    assert "given.void alone tells the label 100%" in caplog.text and "given.lots alone" not in caplog.text


def test_an_ablation_takes_given_columns_one_by_one():
    ranker = EntityRanker(features=["given", "position"], learner="linear")
    result = entityrank.ablate(train=bids(60), valid=bids(60, seed=1), ranker=ranker, seeds=1)
    worths = {each.name: each for each in result.templates}
    assert set(worths) == {"given", "given.price", "given.lots", "position"}
    assert worths["given.price"].change < -0.3 and worths["given.price"].alone == 1
    assert worths["given.lots"].change == 0


def three_accuracies(ranker, rows):
    predicted = np.mean(ranker.predict(rows) == np.array([row["answer"] for row in rows], object))
    return predicted, ranker.score(rows), evaluate(ranker, rows).accuracy


def test_fit_learns_none_of_these_from_none_in_y():
    train, test = bids(150, none_share=0.3), bids(80, seed=1, none_share=0.3)
    X = pandas.DataFrame(train).drop(columns=["answer", "unanswerable"])
    ranker = EntityRanker(features="given", learner="linear").fit(X, pandas.DataFrame(train)["answer"])
    predicted, scored, evaluated = three_accuracies(ranker, test)
    assert predicted == scored == evaluated > 0.95


def test_the_commands_learn_it_too(cli, tmp_path):
    for name, seed in ("train", 0), ("test", 1):
        write_examples(read_examples(bids(150, seed, none_share=0.3)), tmp_path / f"{name}.jsonl")
    cli("extract", tmp_path / "train.jsonl", "--features", "given", "-o", tmp_path / "table")
    cli("train", tmp_path / "table", "--learner", "linear", "-o", tmp_path / "m.model")
    cli("predict", tmp_path / "m.model", tmp_path / "test.jsonl", "-o", tmp_path / "out.jsonl")
    lines = list(map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines()))
    assert [line["answer"] is None for line in lines] == [row["unanswerable"] for row in bids(150, 1, 0.3)]
    by_doubt = sorted(lines, key=lambda line: line["no_answer_probability"])
    assert by_doubt[0]["answer"] and not by_doubt[-1]["answer"]


def test_calibrate_learns_it_from_the_users_rows_and_swaps_no_passage():
    def anchored(case):
        assert case.passage.text[slice(*case.anchor)] == "Tender"
        return np.zeros(case.size)

    train, held, test = (
        [r | {"anchor": [0, 6]} for r in bids(90, s, n)] for s, n in ((0, 0), (1, 0.3), (2, 0.3))
    )
    ranker = EntityRanker(features=["given", anchored], learner="linear").fit(train)
    before, after = three_accuracies(ranker, test), three_accuracies(entityrank.calibrate(ranker, held), test)
    assert len(set(before)) == len(set(after)) == 1 and after[0] > before[0] + 0.2
    with pytest.raises(InputError, match="only from unanswerable ones"):
        entityrank.calibrate(ranker, train)


def test_a_model_does_not_abstain_where_nothing_tells_the_unanswerable_apart():
    def scattered(seed):
        examples = list(read_examples(bids(200, seed)))
        return [
            replace(e, answers=(), unanswerable=True) if n % 7 == 0 else e for n, e in enumerate(examples)
        ]

    ranker = EntityRanker(features="given", learner="linear").fit(scattered(0))
    assert None not in ranker.predict(scattered(1)).tolist()


@pytest.mark.parametrize("method", ["predict_proba", "decision_function"])
def test_cross_val_predict_joins_folds_of_any_width(method):
    rows = sorted(bids(60), key=lambda row: len(row["candidates"]))
    values = cross_val_predict(EntityRanker(features="given", learner="linear"), rows, cv=3, method=method)
    assert values.shape == (60, 5) and values[0, -1] == (0 if method == "predict_proba" else -np.inf)
    assert [row["candidates"][n]["name"] for row, n in zip(rows, values.argmax(axis=1), strict=True)] == [
        row["answer"] for row in rows
    ]


def test_padded_rows_keep_their_padding_between_processes():
    ranker = EntityRanker(features="given", learner="linear").fit(rows := bids(20))
    narrow = pickle.loads(
        pickle.dumps(ranker.decision_function([min(rows, key=lambda r: len(r["candidates"]))]))
    )
    assert np.concatenate([narrow, ranker.decision_function(rows)])[0, -1] == -np.inf


def test_numbered_answers_are_refused_with_the_way_round():
    frame = pandas.DataFrame(bids(30))
    with pytest.raises(InputError, match="leave y out and let X carry"):
        cross_val_predict(EntityRanker(features="given"), frame, frame["answer"], method="predict_proba")


@pytest.mark.parametrize(
    ("passage", "anchor", "is_reported"),
    [(" Ada saw him.", (8, 11), True), ("Ada saw him.", (8, 11), False), ("她看见他了。", (3, 4), False)],
)
def test_an_anchor_that_cuts_a_word_is_reported_once(passage, anchor, is_reported, caplog):
    with caplog.at_level(logging.WARNING, "entityrank"):
        as_examples([{"passage": passage, "question": "Who?", "anchor": anchor}] * 2)
    assert caplog.text.count("cuts a word") == is_reported


def test_numbers_that_the_passages_hold_are_answers():
    rows = [
        {"passage": f"It cost ${n:,}. That was (then) much.", "question": "How much?"} for n in (950, 1200)
    ]
    assert [example.answers for example in as_examples(rows, [950, 1200])] == [("950",), ("1200",)]


def test_the_anchored_set_describes_a_pronouns_place():
    passage = "Ada thanked Flo because she was grateful."
    example = Example(passage, "Who?", candidates=("Ada", "Flo"), anchor=(24, 27))
    frame = entityrank.feature_frame(
        entityrank.FeatureExtractor(features="anchored").fit_transform([example])
    )
    columns = [
        "anchor_distance.tokens",
        "anchor_syntax.subject",
        "anchor_syntax.same_role",
        "anchor_binding.own_subject",
    ]
    assert frame[columns].values.tolist() == [[4, 1, 1, 1], [2, 0, 0, 0]]
    with pytest.raises(InputError, match="has no `anchor`"):
        entityrank.FeatureExtractor(features="anchored").fit_transform([replace(example, anchor=None)])
