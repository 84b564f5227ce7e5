"""Each reader's arithmetic, against loops over plain numbers and the survey's worked example."""

import math

import numpy as np
import pytest
import torch

from entityrank import Example
from entityrank.neural.inputs.batching import make_batch, plan_in_order
from entityrank.neural.inputs.dataset import Dataset
from entityrank.neural.inputs.vocabulary import Vocabulary
from entityrank.neural.layers.encoder import BiRNN
from entityrank.neural.readers import NETWORKS
from entityrank.neural.readers.attention_over_attention import attend_over_attention, weigh_attentions
from entityrank.neural.readers.consensus import merge_attentions
from entityrank.neural.readers.gated import gate
from entityrank.neural.settings import READERS, Settings, choose_settings
from entityrank.neural.training.initialisation import initialise

# Cui's survey: for each word of "Tom loves <blank> .", its attention to Mary, diamond and beside.
SURVEY = torch.tensor([[[0.6, 0.3, 0.1], [0.3, 0.5, 0.2], [0.4, 0.4, 0.2], [0.2, 0.4, 0.4]]])
SHORT = Example("@entity5 met @entity2 . @entity5 left", "then @placeholder left", tokenized=True)
LONG = Example(
    "@entity1 , @entity2 , @entity3 and @entity4 all sat . " * 3,
    "so @placeholder sat by @entity2 all day",
    tokenized=True,
)


def whole(size):
    return torch.ones(1, size, dtype=torch.bool)


def softmax(values):
    odds = [math.exp(value) for value in values]
    return [each / sum(odds) for each in odds]


def network_and_batches(reader, *example_lists, **changes):
    vocabulary = Vocabulary.of(Dataset.of([SHORT, LONG], number_names=True), 100, 1)
    torch.manual_seed(0)
    settings = Settings(reader=reader, hidden_size=4, embedding_size=5, **changes)
    network = NETWORKS[reader](len(vocabulary), settings).eval().requires_grad_(False)
    batches = []
    for examples in example_lists:
        dataset = Dataset.of(examples, number_names=True)
        (plan,) = plan_in_order(dataset.passages, 32)
        batches.append(make_batch(dataset.passages, plan, vocabulary.rows(dataset.spellings), "cpu"))
    return network, *batches


def states(network, batch):
    D, Q = (each[0].numpy() for each in network.encoder(batch))
    return D, Q, np.concatenate([Q[-1, :4], Q[0, 4:]])


@pytest.mark.parametrize(
    ("merge", "expected"), [("mean", [0.375, 0.4, 0.225]), ("sum", [1.5, 1.6, 0.9]), ("max", [0.6, 0.5, 0.4])]
)
def test_consensus_on_the_surveys_example(merge, expected):
    assert merge_attentions(SURVEY, whole(4), merge)[0].tolist() == pytest.approx(expected)


def test_attention_over_attention_on_the_surveys_example():
    beta = torch.tensor([[0.5, 0.3, 0.15, 0.05]])
    assert weigh_attentions(SURVEY, beta)[0].tolist() == pytest.approx([0.46, 0.38, 0.16])


def test_attention_over_attention_from_matching_scores():
    M = [[1.0, 0.0, 2.0], [0.5, -1.0, 0.0]]
    alpha = [softmax(row) for row in M]
    beta = np.mean([softmax(column) for column in zip(*M, strict=True)], axis=0)
    expected = [beta[0] * alpha[0][place] + beta[1] * alpha[1][place] for place in range(3)]
    assert attend_over_attention(torch.tensor([M]), whole(3), whole(2))[0].tolist() == pytest.approx(expected)


def test_the_gate_multiplies_each_word_by_its_own_view_of_the_question():
    weights = softmax([1 * 1 + 2 * 0, 1 * 0 + 2 * 3])
    gated = gate(torch.tensor([[[1.0, 2.0]]]), torch.tensor([[[1.0, 0.0], [0.0, 3.0]]]), whole(2))
    assert gated[0, 0].tolist() == pytest.approx([1 * weights[0], 2 * 3 * weights[1]], rel=1e-5)


def test_the_stanford_reader():
    network, batch = network_and_batches("stanford-ar", [SHORT])
    D, _, q = states(network, batch)
    alpha = softmax([q @ network.W_s.weight.numpy().T @ p for p in D])
    o = sum(a * p for a, p in zip(alpha, D, strict=True))
    expected = softmax(network.W_a.weight.numpy()[:2] @ o)
    assert network(batch)[0].exp().tolist() == pytest.approx(expected, rel=1e-5)


def test_the_attentive_reader():
    network, batch = network_and_batches("attentive", [SHORT])
    y, _, u = states(network, batch)
    W = {name.removesuffix(".weight"): weight.numpy() for name, weight in network.named_parameters()}
    s = softmax([(W["w_ms"] @ np.tanh(W["W_ym"] @ y_t + W["W_um"] @ u)).item() for y_t in y])
    g = np.tanh(W["W_rg"] @ (s @ y) + W["W_ug"] @ u)
    assert network(batch)[0].exp().tolist() == pytest.approx(softmax(W["W_a"][:2] @ g), rel=1e-5)


def test_the_attention_sum_reader():
    network, batch = network_and_batches("as", [SHORT])
    D, _, q = states(network, batch)
    s = softmax(D @ q)
    assert network(batch)[0].exp().tolist() == pytest.approx([s[0] + s[4], s[2]], rel=1e-5)


@pytest.mark.parametrize("cell", ["lstm", "gru"])
def test_the_encoder_equals_torchs_bidirectional_layer(cell):
    ours = BiRNN(3, Settings(cell=cell, hidden_size=4))
    theirs = type(ours.rightward)(3, 4, batch_first=True, bidirectional=True)
    leftward = {f"{name}_reverse": weight for name, weight in ours.leftward.state_dict().items()}
    theirs.load_state_dict(ours.rightward.state_dict() | leftward)
    inputs = torch.linspace(-1, 1, 18).reshape(1, 6, 3)
    torch.testing.assert_close(ours(inputs, torch.arange(6)[None] < 4)[:, :4], theirs(inputs[:, :4])[0])


@pytest.mark.parametrize(
    ("reader", "merge"), [*((reader, "mean") for reader in READERS), ("cas", "sum"), ("cas", "max")]
)
def test_padding_changes_no_score(reader, merge):
    network, alone, padded = network_and_batches(reader, [SHORT], [SHORT, LONG], merge=merge)
    torch.testing.assert_close(network(padded)[0, :2], network(alone)[0])
    assert network(padded)[0, 2:].exp().sum() < 1e-20


def test_the_stanford_preset_is_the_papers():
    settings = choose_settings("stanford-ar", "paper", {})
    assert (settings.embedding_size, settings.hidden_size, settings.vocabulary_size) == (100, 128, 50_000)
    assert (settings.optimizer, settings.learning_rate, settings.dropout) == ("sgd", 0.1, 0.2)
    network = NETWORKS["stanford-ar"](10, settings)
    initialise(network, settings.initialisation)
    assert network.W_s.weight.abs().max() <= 0.01
    assert network.encoder.passage.rightward.weight_hh_l0.std().item() == pytest.approx(0.1, abs=0.005)
