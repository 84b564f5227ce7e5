"""The fitted components, the shortlist and the shipped models."""

from pathlib import Path
from random import Random

import numpy as np
import pytest

import entityrank
from entityrank import EntityRanker, Example, FeatureExtractor, evaluate, read_examples
from entityrank._runtime.hashes import word_hash
from entityrank.features.feature_set import BUILT_IN_SETS, load_feature_set
from entityrank.features.registry import TEMPLATES
from entityrank.first_stage.mention.inputs import inputs_of
from entityrank.first_stage.mention.network import POOLING, backward, forward, initial_weights, score_errors
from entityrank.first_stage.mention.training import practice_gradient
from entityrank.first_stage.training import AblateInputs
from entityrank.text.arrays import FIRST_WORD
from entityrank.text.parser import Parser
from entityrank.text.spacy_pipeline import DEFAULT_PIPELINE

pytestmark = pytest.mark.slow

MODELS = Path(entityrank.__file__).parent / "models"
CUES = {"person": ["mayor", "coach", "nurse", "pilot"], "place": ["near", "outside", "downtown", "toward"]}


def typed_questions(count, seed):
    """Only the kind of its neighbour tells the answer. Numbers vary the sentences, or no word is known."""
    random, examples = Random(seed), []
    for _ in range(count):
        kinds = random.sample(list(CUES), 2)
        asked = random.randrange(2)
        passage = " ".join(
            f"{random.choice(CUES[kind][:2])} @entity{n} {random.random()} ." for n, kind in enumerate(kinds)
        )
        question = f"{random.choice(CUES[kinds[asked]][2:])} @placeholder {random.random()}"
        examples.append(Example(passage, question, answers=(f"@entity{asked}",), tokenized=True))
    return examples


@pytest.fixture(scope="module")
def fast(news_train):
    return EntityRanker(features="fast").fit(news_train)


def slope(loss, values, direction):
    step = (1e-3 * direction / np.linalg.norm(direction)).astype(np.float32)
    values += step
    above = loss()
    values -= 2 * step
    below = loss()
    values += step
    return (above - below) / 2e-3


def test_the_networks_gradient_matches_finite_differences(fast, news_dev):
    inputs = inputs_of(
        fast.model_.featurizer.cases(news_dev[:1], Parser(DEFAULT_PIPELINE))[0], AblateInputs()
    )
    right = inputs.owners == 1
    weights = initial_weights(np.random.default_rng(0), inputs.candidate_features)
    weights.slots[:] *= 5

    def loss():
        scores = forward(weights, inputs).scores.astype(float)
        return np.logaddexp.reduce(scores) - np.logaddexp.reduce(scores[right])

    values = forward(weights, inputs)
    slots, gates, dense = map(np.zeros_like, weights[:3])
    gradient = backward(weights, inputs, values, score_errors(values.scores, right), dense)
    np.add.at(slots, inputs.blank_rows, gradient.blank)
    np.add.at(slots, inputs.context_rows, gradient.contexts[:, None])
    np.add.at(slots, inputs.name_rows, gradient.entities[:, None])
    np.add.at(gates, inputs.gate_rows, gradient.gates[:, None])
    for table, claimed in zip(weights, (slots, gates, dense), strict=False):
        assert slope(loss, table, claimed) == pytest.approx(np.linalg.norm(claimed), rel=0.03)


def test_the_practice_gradient_matches_finite_differences():
    owners = np.array([0, 1, 0, 2, 1, 0], np.int32)
    contexts = np.random.default_rng(0).normal(0, 0.3, (6, 32)).astype(np.float32)

    def loss():
        total = 0
        for blanked in (0, 1, 2, 4, 5):
            rest = [[m for m in np.flatnonzero(owners == owner) if m != blanked] for owner in range(3)]
            scores = [
                contexts[blanked] @ contexts[ms].sum(0) / len(ms) ** POOLING + np.log(len(ms)) for ms in rest
            ]
            total += (np.logaddexp.reduce(scores) - scores[owners[blanked]]) / np.sum(
                owners == owners[blanked]
            ) ** 0.5
        return total

    claimed = practice_gradient(contexts, owners, 3)
    assert slope(loss, contexts, claimed) == pytest.approx(np.linalg.norm(claimed), rel=0.01)


def test_errors_sum_to_zero_when_negligible_references_are_dropped():
    errors = score_errors(np.array([0, -1] + [-7] * 200, np.float32), np.arange(202) == 1)
    assert np.count_nonzero(errors) == 2
    assert errors.sum() == pytest.approx(0, abs=1e-6)


def test_the_slot_model_learns_what_kind_of_entity_fits_a_blank():
    ranker = EntityRanker(features=["slot_model"], learner="linear").fit(typed_questions(1500, 0))
    assert ranker.score(typed_questions(200, 1)) > 0.95


def test_words_used_alike_get_similar_vectors():
    random = Random(0)
    topics = [[f"{topic}{letter}x" for letter in "abcdefghij"] for topic in ("sea", "law", "art", "war")]
    passages = [" ".join(random.choices(random.choice(topics), k=400)) for _ in range(1500)]
    examples = [Example(f"@entity0 {passage}", "@placeholder", tokenized=True) for passage in passages]
    statistics = FeatureExtractor(features=["soft_match"]).fit(examples).featurizer_.components
    words, unit = statistics["vocabulary"][0].words.tolist(), statistics["vectors"][0].unit
    sea, also_sea, law = (unit[FIRST_WORD + words.index(word_hash(w))] for w in ("seaax", "seabx", "lawax"))
    assert sea @ also_sea > 0.6
    assert sea @ law < 0.3


def test_pruned_candidates_are_still_ranked_below_those_kept(fast, news_dev):
    all_rows = fast.model_.featurizer.featurize(news_dev)
    assert any(len(rows.margins) for rows in all_rows)
    for rows, ranking in zip(all_rows, fast.rank(news_dev), strict=True):
        kept = len(rows.matrix)
        assert 2 <= kept <= 8
        assert set(ranking.candidates[:kept]) == set(rows.candidates[:kept])
        assert ranking.candidates[kept:] == rows.candidates[kept:]
        assert sum(ranking.probabilities) == pytest.approx(1)


def test_every_template_is_in_a_set_and_fast_needs_no_parse():
    used = {template.name for name in BUILT_IN_SETS for template in load_feature_set(name).templates}
    assert set(TEMPLATES) - used == {"class_language_model", "given"}  # the re-ranker's, and the user's
    assert not any(declaration.parses for declaration in load_feature_set("fast").declarations)


def test_the_catalogue_describes_every_template():
    catalogue = (Path(__file__).parents[2] / "features" / "README.md").read_text()
    assert [name for name in TEMPLATES if f"| `{name}` |" not in catalogue] == []


@pytest.mark.parametrize("name", ["cnn", "cnn-fast", "cbt", "news", "zh"])
def test_a_shipped_model_is_small_and_copes_with_odd_questions(name):
    assert (MODELS / f"{name}.model").stat().st_size < 12e6
    questions = [
        Example("nothing is named here .", "___ left", tokenized=True),
        Example("@entity0", "@placeholder", tokenized=True),
        Example("It rained.", "___ left", candidates=("Ann",)),
        Example("Ann Lee sold the mill. Bob Roe bought a ship.", "___ bought a ship."),
    ]
    answers = EntityRanker.load(name).predict(questions).tolist()
    if name == "zh":  # its candidates are single words, named or not
        assert answers[0] in ("nothing", "named") and answers[1:3] == ["@entity0", "Ann"]
        assert answers[3] in ("Bob", "Roe")
    else:
        assert answers == [None, "@entity0", "Ann", "Bob Roe"]


@pytest.mark.parametrize(
    ("name", "source", "floor"),
    [
        ("cnn", "cnn/dev-questions.tgz", 0.775),
        ("cnn-fast", "cnn/dev-questions.tgz", 0.75),
        ("cbt", "cbt/cbtest_NE_valid_2000ex.txt.gz", 0.77),
    ],
)
def test_a_shipped_model_keeps_its_accuracy_and_calibration(name, source, floor, data_folder):
    result = evaluate(EntityRanker.load(name), read_examples(data_folder / source))
    assert result.accuracy >= floor
    assert result.calibration_error < 0.04
