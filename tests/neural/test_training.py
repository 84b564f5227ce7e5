import re
from dataclasses import replace

import numpy as np
import pytest
import torch
from sklearn.base import clone

from entityrank import Example, FeatureExtractor, InputError, NeuralReader
from entityrank._runtime.hashes import text_hash
from entityrank.neural.batches import plan_epoch
from entityrank.neural.dataset import Dataset
from entityrank.neural.settings import READERS, SPAN_READERS, ReaderSettings
from entityrank.neural.training.initialisation import initialise
from entityrank.neural.training.validation import hold_out

pytestmark = pytest.mark.slow

needs_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA device")


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=needs_cuda)])
@pytest.mark.parametrize(
    ("reader", "changes"),
    [
        *((reader, {}) for reader in READERS if reader not in SPAN_READERS),
        ("cas", {"merge": "sum"}),
        ("memnn", {"self_supervision": False}),
    ],
)
def test_every_cloze_reader_learns_a_small_set(small_reader, deeds, reader, changes, device):
    epochs = {"attentive": 25, "stanford-ar": 25, "impatient": 40, "deep-lstm": 40}.get(reader, 6)
    fitted = small_reader(reader, device, epochs=epochs, hidden_size=24, batch_size=32, **changes).fit(
        deeds(400)
    )
    assert fitted.score(deeds(400)[:100]) >= 0.95
    assert fitted.score(deeds(100, seed=1)) >= 0.6  # chance is 0.36


def test_the_deep_lstm_starts_with_a_memory_of_distant_mentions(untrained):
    passages = (f"@entity1 met @entity2 . {f'@entity{n} sang . ' * 4}{'it rained . ' * 100}" for n in (1, 2))
    network, batch = untrained("deep-lstm", [Example(each, "___ sang", tokenized=True) for each in passages])
    network = type(network)(100, ReaderSettings(reader="deep-lstm"))
    initialise(network, ReaderSettings(), ())
    assert network(batch).argmax(dim=1).tolist() == [0, 1]


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=needs_cuda)])
@pytest.mark.parametrize("reader", SPAN_READERS)
def test_every_span_reader_learns_a_small_set(small_reader, plain_deeds, reader, device):
    fitted = small_reader(reader, device, epochs=20).fit(plain_deeds(200))
    assert fitted.score(plain_deeds(40, seed=1)) >= 0.9


def test_a_resumed_run_equals_an_unbroken_one(small_reader, deeds, tmp_path):
    checkpoint, options = tmp_path / "checkpoint", {"dropout": 0.2, "epochs": 3}
    broken = small_reader(checkpoint=checkpoint, max_minutes=1e-9, **options).fit(deeds(90))
    assert [check["questions"] for check in broken.curve_] <= [32]
    resumed = small_reader(checkpoint=checkpoint, **options).fit(deeds(90))
    assert resumed.rank(deeds(5)) == small_reader(**options).fit(deeds(90)).rank(deeds(5))


@needs_cuda
def test_a_run_on_a_gpu_resumes_on_a_cpu(small_reader, deeds, tmp_path):
    small_reader(device="cuda", checkpoint=tmp_path / "checkpoint", epochs=1).fit(deeds(90))
    resumed = small_reader(checkpoint=tmp_path / "checkpoint", epochs=2).fit(deeds(90))
    assert [check["questions"] for check in resumed.curve_] == [90, 180]


def test_a_checkpoint_refuses_other_questions_and_settings(small_reader, deeds, tmp_path):
    small_reader(checkpoint=tmp_path / "checkpoint").fit(deeds(40))
    with pytest.raises(InputError, match="other questions"):
        small_reader(checkpoint=tmp_path / "checkpoint").fit(deeds(40, seed=1))
    with pytest.raises(InputError, match="hidden_size 16, not 8"):
        small_reader(checkpoint=tmp_path / "checkpoint", hidden_size=8).fit(deeds(40))


def test_training_stops_early_and_keeps_the_best_check(small_reader, deeds):
    misleading = [
        replace(e, answers=min({*re.findall(r"@entity\d+", e.passage)} - {*e.answers})) for e in deeds(60, 1)
    ]
    fitted = small_reader(epochs=50, patience=3).fit(deeds(200), valid=misleading)
    accuracies = [check["accuracy"] for check in fitted.curve_]
    assert len(accuracies) == np.argmax(accuracies) + 4
    assert fitted.score(misleading) == max(accuracies)


def test_the_groups_held_out_are_the_rankers(deeds):
    examples = deeds(200)
    examples += [replace(example, group=f"copy {n // 2}") for n, example in enumerate(examples)]
    _, validation = next(hold_out(Dataset.of(examples, ReaderSettings()), 0.3, seed=1))
    features = FeatureExtractor(features="frequency", validation_fraction=0.3, random_state=1).fit_transform(
        examples
    )
    assert len(validation) == sum(each.set_aside for each in features) >= 120
    assert {validation.digests[passage] for passage in validation.passage_of} == {
        text_hash(each.example.passage) for each in features if each.set_aside
    }


def test_numpy_settings_and_seeds_are_saved(small_reader, deeds, tmp_path):
    reader = small_reader(epochs=np.int64(1), dropout=np.float32(0.5))
    reader.set_params(random_state=np.random.RandomState(0)).fit(deeds(10)).save(tmp_path / "model")
    assert NeuralReader.load(tmp_path / "model").settings["dropout"] == 0.5


def test_batches_hold_each_question_once_among_passages_of_like_length(deeds):
    dataset = Dataset.of(deeds(320), ReaderSettings())
    plans = plan_epoch(dataset, 32, np.random.default_rng(0))
    assert sorted(np.concatenate(plans)) == list(range(320))
    assert sum(len(set(dataset.passages.lengths[dataset.passage_of[plan]])) > 1 for plan in plans) <= 2


def test_numbers_answers_and_batches_change_no_ranking(trained, deeds):
    examples = deeds(20, seed=2)
    renumbered = [
        replace(e, passage=re.sub(r"\d+", lambda found: str(99 - int(found[0])), e.passage), answers=())
        for e in examples
    ]
    scores = [ranking.scores for ranking in trained.rank(examples)]
    assert [trained.rank([example])[0].scores for example in renumbered] == scores


def test_it_ranks_raw_text_and_given_candidates(trained):
    raw = Example("Ann Lee sang. Bob Roe danced.", "___ danced")
    given = replace(raw, candidates=("Zed", "Bob Roe", "Ann Lee"))
    found, chosen, empty = trained.rank([raw, given, Example("it rained", "___ danced")])
    assert {candidate.name for candidate in found.candidates} == {"Ann Lee", "Bob Roe"}
    assert (chosen.candidates[-1].name, empty.answer) == ("Zed", None)


def test_it_is_a_scikit_learn_estimator_with_a_file(trained, deeds, tmp_path):
    trained.save(tmp_path / "reader.model")
    loaded = NeuralReader.load(tmp_path / "reader.model")
    assert (loaded.rank(deeds(5)), loaded.curve_) == (trained.rank(deeds(5)), trained.curve_)
    assert clone(loaded).fit(deeds(300)).rank(deeds(5)) == trained.rank(deeds(5))


def test_embeddings_start_from_a_glove_file(small_reader, deeds, tmp_path):
    (tmp_path / "glove.txt").write_bytes(b"\xef\xbb\xbfSang 1 2\r\nat home 5 6\r\ndanced 3 4\r\n")
    options = {"embeddings": str(tmp_path / "glove.txt"), "learning_rate": 1e-9}
    model = small_reader(embedding_size=2, **options).fit(deeds(40)).model_
    vectors = model.network.encoder.embedding.words.weight[model.vocabulary.rows(["sang", "danced"])]
    assert vectors.flatten().tolist() == pytest.approx([1, 2, 3, 4])
    with pytest.raises(InputError, match="have 2 numbers; set the embedding size to that"):
        small_reader(**options).fit(deeds(40))
    (tmp_path / "glove.txt").write_text("sang 1 2\ndanced 3 x\n")
    with pytest.raises(InputError, match="line 2: this is not a word and 2 numbers"):
        small_reader(**options).fit(deeds(40))


def test_embeddings_start_from_spacy(small_reader, deeds):
    from entityrank.text.spacy_pipeline import DEFAULT_PIPELINE, load_pipeline

    model = small_reader(embeddings="spacy", embedding_size=300, learning_rate=1e-9).fit(deeds(40)).model_
    vector = model.network.encoder.embedding.words.weight[model.vocabulary.rows(["sang"])[0]]
    assert vector.tolist() == pytest.approx(load_pipeline(DEFAULT_PIPELINE).vocab["sang"].vector, abs=1e-5)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"reader": "bert"}, "reader must be one of"),
        ({"settings": {"dropout": 1}}, "dropout must be at least 0 and below 1"),
        ({"settings": {"layers": 2}}, "'layers' is not a setting"),
        ({"settings": {"embeddings": "absent.txt"}}, "no such file of word vectors"),
        ({"settings": {"window": 4}}, "window must be an odd number"),
        ({"preset": "fast"}, "choose from quick, hour, paper, gpu"),
        ({"device": "tpu"}, "'tpu' is not a device"),
        ({"max_minutes": 0}, "must be above 0"),
    ],
)
def test_bad_options_are_named(deeds, options, message):
    with pytest.raises(InputError, match=message):
        NeuralReader(**options).fit(deeds(5))


def test_questions_without_answers_are_refused(small_reader, deeds):
    with pytest.raises(InputError, match="nothing to learn"):
        small_reader().fit([replace(example, answers=()) for example in deeds(5)])
