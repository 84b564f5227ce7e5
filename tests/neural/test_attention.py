"""Each reader's arithmetic, against loops over plain numbers and the survey's worked example."""

import math

import numpy as np
import pytest
import torch

from entityrank import Example
from entityrank.neural.layers import BiRNN
from entityrank.neural.readers import NETWORKS
from entityrank.neural.readers.attention_over_attention import attend_over_attention, weigh_attentions
from entityrank.neural.readers.consensus import merge_attentions
from entityrank.neural.readers.gated import gate
from entityrank.neural.settings import READERS, ReaderSettings, choose_settings
from entityrank.neural.training.initialisation import initialise

# Cui's survey: for each word of "Tom loves <blank> .", its attention to Mary, diamond and beside.
SURVEY = torch.tensor([[[0.6, 0.3, 0.1], [0.3, 0.5, 0.2], [0.4, 0.4, 0.2], [0.2, 0.4, 0.4]]])
SHORT = Example(
    "@entity5 met @entity2 . @entity5 left", "then @placeholder left", answers="@entity2", tokenized=True
)
LONG = Example(
    "@entity1 , @entity2 , @entity3 and @entity4 all sat . " * 3,
    "so @placeholder sat by @entity2 all day",
    answers="@entity1",
    tokenized=True,
)


def whole(size):
    return torch.ones(1, size, dtype=torch.bool)


def softmax(values):
    odds = [math.exp(value) for value in values]
    return [each / sum(odds) for each in odds]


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


def test_the_stanford_reader(untrained):
    network, batch = untrained("stanford-ar", [SHORT])
    D, _, q = states(network, batch)
    alpha = softmax([q @ network.W_s.weight.numpy().T @ p for p in D])
    o = sum(a * p for a, p in zip(alpha, D, strict=True))
    expected = softmax(network.W_a.weight.numpy()[:2] @ o)
    assert network(batch)[0].exp().tolist() == pytest.approx(expected, rel=1e-5)


def test_the_attentive_reader(untrained):
    network, batch = untrained("attentive", [SHORT])
    y, _, u = states(network, batch)
    W = {name.removesuffix(".weight"): weight.numpy() for name, weight in network.named_parameters()}
    s = softmax([(W["w_ms"] @ np.tanh(W["W_ym"] @ y_t + W["W_um"] @ u)).item() for y_t in y])
    g = np.tanh(W["W_rg"] @ (s @ y) + W["W_ug"] @ u)
    assert network(batch)[0].exp().tolist() == pytest.approx(softmax(W["W_a"][:2] @ g), rel=1e-5)


def test_the_attention_sum_reader(untrained):
    network, batch = untrained("as", [SHORT])
    D, _, q = states(network, batch)
    s = softmax(D @ q)
    assert network(batch)[0].exp().tolist() == pytest.approx([s[0] + s[4], s[2]], rel=1e-5)


@pytest.mark.parametrize("merge", ["sum", "mean", "max"])
@pytest.mark.parametrize("normalisation", ["softmax", "total"])
def test_the_consensus_reader(untrained, merge, normalisation):
    network, batch = untrained("cas", [SHORT], merge=merge, normalisation=normalisation)
    D, Q, _ = states(network, batch)
    merged = getattr(np, merge)([softmax(D @ q) for q in Q], axis=0)
    s = softmax(merged) if normalisation == "softmax" else merged / merged.sum()
    assert network(batch)[0].exp().tolist() == pytest.approx([s[0] + s[4], s[2]], rel=1e-5)


def test_a_new_consensus_reader_takes_the_softmax_where_that_can_learn(caplog):
    chosen = {merge: choose_settings("cas", "quick", {"merge": merge}) for merge in ("sum", "mean")}
    assert (chosen["sum"].normalisation, chosen["mean"].normalisation) == ("softmax", "total")
    assert ReaderSettings(merge="sum").normalisation == "total"  # as a file without that setting is read
    assert not caplog.text
    choose_settings("cas", "quick", {"normalisation": "softmax"})
    assert "nearly flat" in caplog.text


@pytest.mark.parametrize("cell", ["lstm", "gru"])
def test_both_ways_of_reading_a_batch_equal_torchs_layer_on_each_text(cell):
    layer, lengths = BiRNN(3, ReaderSettings(cell=cell, hidden_size=4)), np.array([2, 6, 1, 4, 2])
    inputs, mask = torch.randn(5, 6, 3, requires_grad=True), torch.as_tensor(np.arange(6) < lengths[:, None])
    alone = torch.cat([layer.both(text[:length])[0] for text, length in zip(inputs, lengths, strict=True)])
    sources = [inputs, *layer.parameters()]
    gradients = torch.autograd.grad(alone.square().sum(), sources)
    for together in layer.mirrored(inputs, mask)[mask], layer.packed(inputs, mask, lengths)[mask]:
        torch.testing.assert_close(together, alone)
        torch.testing.assert_close(torch.autograd.grad(together.square().sum(), sources), gradients)


@pytest.mark.parametrize(
    ("reader", "changes"),
    [
        *((reader, {"word_in_question": True}) for reader in READERS),
        ("cas", {"merge": "sum", "normalisation": "softmax"}),
        ("cas", {"merge": "max"}),
        ("deep-lstm", {"question_first": True}),
        ("memnn", {"self_supervision": False}),
        ("epireader", {"margin": 0.04}),
        ("r-net", {"cell": "gru"}),
    ],
)
def test_padding_changes_no_score_or_loss(untrained, reader, changes):
    network, alone, padded = untrained(reader, [SHORT], [SHORT, LONG], **changes)
    expected, found = network(alone)[0], network(padded)[0]
    size = expected.shape[-1]
    torch.testing.assert_close(found[..., :size], expected, atol=1e-4, rtol=1e-4)
    assert found.shape[-1] > size and found[..., size:].exp().sum() < 1e-20
    torch.testing.assert_close(network.losses(padded)[0], network.losses(alone)[0], atol=1e-4, rtol=1e-4)


def test_the_gated_readers_last_hop_knows_the_questions_words(untrained):
    network, batch = untrained("ga", [SHORT], word_in_question=True)
    read = []
    network.later_hops[-1].passage.register_forward_pre_hook(lambda _, inputs: read.append(inputs[0]))
    network(batch)
    assert read[0][0, :, -1].tolist() == [0, 0, 0, 0, 0, 1]


def test_the_paper_presets_ask_for_glove_and_have_the_gated_readers_settings_for_cbt(caplog):
    on_cbt = choose_settings("ga", "paper-cbt", {"embeddings": "glove.txt"})
    assert (on_cbt.hidden_size, on_cbt.dropout, on_cbt.word_in_question) == (128, 0.4, True)
    assert not NETWORKS["ga"](10, on_cbt).encoder.embedding.words.weight.requires_grad
    assert choose_settings("as", "paper-cbt", {}) == choose_settings("as", "paper", {})
    assert not caplog.text
    for reader in "ga", "stanford-ar":
        choose_settings(reader, "paper", {})
        assert f"authors of {reader} started from GloVe" in caplog.text


def test_the_stanford_preset_is_the_papers():
    settings = choose_settings("stanford-ar", "paper", {})
    assert (settings.embedding_size, settings.hidden_size, settings.vocabulary_size) == (100, 128, 50_000)
    assert (settings.optimizer, settings.learning_rate, settings.dropout) == ("sgd", 0.1, 0.2)
    network = NETWORKS["stanford-ar"](10, settings)
    initialise(network, settings, ())
    assert network.W_s.weight.abs().max() <= 0.01
    assert network.encoder.passage.both.weight_hh_l0.std().item() == pytest.approx(0.1, abs=0.005)
