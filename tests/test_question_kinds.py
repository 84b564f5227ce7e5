"""Plain, multiple-choice and Chinese questions, and adapting, through the same commands."""

import json
from dataclasses import replace
from itertools import permutations
from math import log
from random import Random

import pytest

from entityrank import (
    Document,
    EntityRanker,
    Example,
    InputError,
    ask,
    load_scorer,
    make_cloze,
    write_examples,
)

pytestmark = pytest.mark.slow

NAMES = ["Ann", "Bob", "Cora", "Dev", "Edith", "Finn"]
THINGS = ["a red kite", "an old boat", "some warm bread", "a tin whistle", "a wooden horse", "two small fish"]
ANIMALS, FOODS = (
    ["小猫", "小狗", "兔子", "狐狸", "猴子", "乌鸦"],
    ["苹果", "骨头", "萝卜", "葡萄", "桃子", "面包"],
)


def cast(random, owners, things):
    return list(zip(random.sample(owners, 4), random.sample(things, 4), strict=True))


def choice(random):
    pairs = cast(random, NAMES, THINGS)
    name, thing = random.choice(pairs)
    passage = " ".join(
        f"On the way home from school {name} bought {thing} at the fair." for name, thing in pairs
    )
    return Example(
        passage, f"What did {name} buy?", answers=thing, candidates=sorted(thing for _, thing in pairs)
    )


def plain(random):
    return replace(choice(random), candidates=None)


def chinese(random):
    pairs = cast(random, ANIMALS, FOODS)
    animal, food = random.choice(pairs)
    passage = "".join(f"{animal}在森林里找到了{food}。" for animal, food in pairs)
    return Example(passage, f"{animal}找到了___。", answers=food)


def questions(kind, count, seed):
    random = Random(seed)
    return [kind(random) for _ in range(count)]


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        (choice, ["--features", "choice"]),
        (plain, ["--features", "wh", "--like", "cnn-fast", "--tune"]),
        (chinese, ["--features", "words"]),
    ],
)
def test_every_command_works_unchanged(cli, tmp_path, kind, options):
    train, dev, table, model = (tmp_path / name for name in ("train.jsonl", "dev.jsonl", "table", "model"))
    write_examples(questions(kind, 150, 0), train)
    write_examples(examples := questions(kind, 20, 1), dev)
    cli("extract", train, *options, "-o", table)
    cli("train", table, "-o", model, "--trees", 30)
    assert json.loads(cli("evaluate", model, dev, "--json").out)["accuracy"] >= 0.8
    assert examples[0].answers[0] in cli("explain", model, dev).out
    assert "20 questions" in cli("audit", dev, "--model", model).out
    assert EntityRanker.load(model).pipeline == ("zh_core_web_md" if kind is chinese else "en_core_web_md")


def test_the_order_of_the_options_changes_nothing():
    ranker = EntityRanker(features="choice", learner="linear").fit(questions(choice, 30, 0))
    example = choice(Random(5))
    options = [*example.candidates[:2], "nothing at all", "not one thing"]
    orders = [replace(example, candidates=order) for order in permutations(options)]
    assert len(set(ranker.rank(orders))) == len(set(load_scorer("sliding-window").rank(orders))) == 1
    with pytest.raises(InputError, match="201 options"):
        ranker.rank([replace(example, candidates=list(map(str, range(201))))])


def test_the_sliding_window_follows_richardsons_formula():
    example = Example("Ann likes tea now. Then Bob likes milk.", "Bob likes", candidates=["milk", "tea"])
    (ranking,) = load_scorer("sliding-window").rank([example])
    assert ranking.answer == "milk"
    assert ranking.scores == pytest.approx([2 * log(2) + log(1.5), log(2) + log(1.5)])


TALE = "小猫在河边钓鱼。蜻蜓飞来了，小猫就去捉蜻蜓。妈妈钓到了一条大鱼。小猫一条鱼也没钓到。妈妈对小猫说，钓鱼要专心。"


def test_cloze_questions_are_made_of_unsegmented_chinese():
    made = list(make_cloze([Document("tale", TALE)], style="in-place"))
    assert "妈妈" in {example.answers[0] for example in made}
    for example in made:
        assert example.language == "zh" and example.question in example.passage.split("\n")
        assert "".join(example.passage.replace("@placeholder", example.answers[0]).split()) == TALE


def test_the_blanked_sentence_is_no_evidence(case_of):
    case = case_of("小猫 钓 鱼 。\n狐狸 看见 XXXXX 。\n小狗 睡觉 。", "狐狸 看见 XXXXX 。")
    names = [candidate.name for candidate in case.candidates]
    assert "XXXXX" not in names and names.index("狐狸") not in case.mentions["candidate"]


@pytest.mark.parametrize(
    ("question", "model"), [("___钓到了一条大鱼。", "zh"), ("谁钓到了一条大鱼？", "zh-wh")]
)
def test_ask_in_chinese(question, model):
    answers = ask(question, text=TALE)
    assert (answers.model, answers.answer, answers.evidence) == (model, "妈妈", "妈妈钓到了一条大鱼。")


def test_a_chinese_answer_may_have_several_words():
    assert ask("合同金额是多少？", text="张伟昨天签署了合同。合同金额为五十万元。").answer == "五十万元"


def test_adapting_keeps_the_feature_set_and_moves_the_mention_model(cli, sample, tmp_path):
    made, table, model = (tmp_path / name for name in ("made.jsonl", "table", "mine.model"))
    cli("make-cloze", sample / "news-train.jsonl", "--as-written", "-o", made)
    cli("extract", made, "--like", "news", "--tune", "-o", table)
    cli("train", table, "-o", model, "--trees", 30)
    before, after = (EntityRanker.load(name).model_.featurizer for name in ("news", model))
    assert before.feature_set == after.feature_set and before.fingerprint != after.fingerprint
    answers = ask("___ agreed to buy the airline", sample / "article.txt", model=model)
    assert answers.ranking[0].candidate == "Harlow Group"
