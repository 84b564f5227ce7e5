"""The rules of `test_honesty.py`, for the sets that take raw blanks, books, plain questions, options and Chinese."""

import pickle
from dataclasses import replace
from random import Random
from typing import NamedTuple

import pandas as pd
import pytest

from entityrank import EntityRanker, Example, FeatureExtractor, evaluate, feature_frame

pytestmark = pytest.mark.slow

ENGLISH = (
    ["Ann Lee", "Bob Roe", "Cora Diaz", "Dev Shah", "Edith Moss"],
    ["kite", "boat", "lamp", "drum", "map"],
)
FIRST_NAMES = [name.split()[0] for name in ENGLISH[0]], ENGLISH[1]
CHINESE = ["小猫", "小狗", "兔子", "狐狸", "猴子"], ["苹果", "骨头", "萝卜", "葡萄", "桃子"]
FORMS = {  # the words, a sentence, and a question
    "news": (ENGLISH, "Then {who} sold a {what}. ", "___ sold a {what}."),
    "wh": (ENGLISH, "Then {who} sold a {what}. ", "Who sold a {what}?"),
    # So vague that the first stage is unsure, and the reader is asked.
    "wh-transformer": (
        ENGLISH,
        "Then {who} sold a {what}. ",
        "Who sold something with a {what[1]}{what[0]}?",
    ),
    "classical": (ENGLISH, "Then {who} sold a {what}. ", "___ sold a {what}."),
    "books": (FIRST_NAMES, "Then {who} sold a {what}. ", "___ sold a {what}."),
    "choice": (ENGLISH, "Then {who} sold a {what}. ", "Who sold a {what}?"),
    # Segmented, so that every answer is a candidate: one training question fewer would change a network's shuffling.
    "words": (CHINESE, "{who} 找到 了 {what} 。 ", "___ 找到 了 {what} 。"),
    "zh-wh": (CHINESE, "{who} 找到 了 {what} 。 ", "谁 找到 了 {what} ？"),
}


def stories(name, count, seed):
    """Three questions a passage, each passage a group."""
    words, sentence, question = FORMS[name]
    random = Random(seed)
    for _ in range(count):
        cast = dict(zip(*(random.sample(each, 3) for each in words), strict=True))
        passage = "".join(sentence.format(who=who, what=what) for who, what in cast.items())
        options = list(cast) if name == "choice" else None
        for who, what in cast.items():
            yield Example(
                passage,
                question.format(what=what),
                answers=who,
                candidates=options,
                tokenized=words is CHINESE,
            )


def extracted(name, questions):
    extractor = FeatureExtractor(features=name, validation_fraction=0.2)
    return extractor, extractor.fit_transform(questions)


class Trained(NamedTuple):
    name: str
    train: list
    dev: list
    fingerprint: str
    rows: pd.DataFrame
    ranker: EntityRanker
    rankings: list


@pytest.fixture(scope="module", params=FORMS)
def trained(request):
    if request.param == "wh-transformer":
        request.getfixturevalue("stand_in_transformers")
    train, dev = list(stories(request.param, 20, 0)), list(stories(request.param, 3, 1))
    extractor, features = extracted(request.param, train)
    ranker = EntityRanker(learner="linear").fit(features)  # shows any change in a column
    if request.param == "wh-transformer":
        asked = feature_frame(extractor.transform(dev)).filter(like=".was_read").any()
        assert asked.tolist() == [True] * 3
    fingerprint = extractor.featurizer_.fingerprint
    return Trained(request.param, train, dev, fingerprint, feature_frame(features), ranker, ranker.rank(dev))


def with_other_answers(examples, groups):
    """In these groups, every question gets the first one's answer."""
    return [
        replace(e, answers=examples[n - n % 3].answers) if e.group in groups else e
        for n, e in enumerate(examples)
    ]


def test_removing_or_changing_the_answers_changes_nothing(trained):
    assert trained.ranker.rank([replace(e, answers=()) for e in trained.dev]) == trained.rankings
    changed = with_other_answers(trained.dev, {e.group for e in trained.dev})
    assert trained.ranker.rank(changed) == trained.rankings


def test_a_training_groups_name_changes_nothing(trained):
    seen = trained.train[:9]
    assert trained.ranker.rank([replace(e, group="new") for e in seen]) == trained.ranker.rank(seen)


def test_the_batch_the_cache_and_a_workers_copy_change_nothing(trained, monkeypatch):
    monkeypatch.setenv("ENTITYRANK_CACHE_MB", "0")
    assert [trained.ranker.rank([example])[0] for example in trained.dev] == trained.rankings
    assert trained.ranker.rank(trained.dev[::-1])[::-1] == trained.rankings
    assert pickle.loads(pickle.dumps(trained.ranker)).rank(trained.dev) == trained.rankings


def test_the_blanks_spelling_and_the_options_order_change_nothing(trained):
    respelt = [
        replace(
            e, question=e.question.replace("___", "[MASK]"), candidates=e.candidates and e.candidates[::-1]
        )
        for e in trained.dev
    ]
    if respelt == trained.dev:
        pytest.skip("a plain question has neither")
    assert trained.ranker.rank(respelt) == trained.rankings


def test_a_question_whose_answer_is_no_candidate_counts_as_wrong(trained):
    won = replace(trained.dev[0], answers=trained.rankings[0].answer)
    assert evaluate(trained.ranker, [won, replace(won, answers="Zed")]).accuracy == 0.5


def test_components_travel_in_the_model(trained, tmp_path):
    trained.ranker.save(tmp_path / "model")
    assert EntityRanker.load(tmp_path / "model").rank(trained.dev) == trained.rankings


def test_held_out_answers_play_no_part_in_the_components(trained):
    held_out = set(trained.rows.query("held_out").group)
    assert held_out
    extractor, _ = extracted(trained.name, with_other_answers(trained.train, held_out))
    assert extractor.featurizer_.fingerprint == trained.fingerprint


def test_no_training_row_sees_an_answer_of_its_own_group(trained):
    group = trained.rows.query("not held_out").group.iloc[0]
    _, features = extracted(trained.name, with_other_answers(trained.train, {group}))
    before, after = (rows.drop(columns="label") for rows in (trained.rows, feature_frame(features)))
    assert before.equals(after) == (trained.name == "classical"), "only its components read no answers"
    own_rows = (rows[rows.group == group].reset_index(drop=True) for rows in (before, after))
    pd.testing.assert_frame_equal(*own_rows, check_exact=True)
