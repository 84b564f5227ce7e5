"""The later readers, each against its paper's equations in loops over one question's plain vectors."""

import numpy as np
import pytest
import torch
from scipy.special import expit, softmax

from entityrank import Example
from entityrank.neural.readers import r_net

CLOZE = Example(
    "@entity5 met @entity2 . @entity5 left", "then @placeholder left", answers="@entity5", tokenized=True
)
MENTIONS = ([0, 4], [2])
PLAIN = Example("Ann met Bo. Bo left", "Who met Ann?", answers="Bo")


def close(expected):
    return pytest.approx(np.array(expected), abs=2e-5, rel=1e-4)


def weights(layer):
    return {
        name.removesuffix(".weight"): weight.double().numpy() for name, weight in layer.named_parameters()
    }


def first(*tensors):
    return [tensor[0].double().numpy() for tensor in tensors]


def chances(network, batch):
    return network(batch)[0].exp().numpy()


def gates(W, name, x, h, ending=""):
    return [
        W[f"{name}.weight_{k}{ending}"] @ v + W[f"{name}.bias_{k}{ending}"] for k, v in (("ih", x), ("hh", h))
    ]


def lstm(W, name, x, state, ending=""):
    i, f, u, o = np.split(sum(gates(W, name, x, state[0], ending)), 4)
    c = expit(f) * state[1] + expit(i) * np.tanh(u)
    return expit(o) * np.tanh(c), c


def gru(W, name, x, h, ending=""):
    (r_x, z_x, n_x), (r_h, z_h, n_h) = (np.split(each, 3) for each in gates(W, name, x, h, ending))
    z = expit(z_x + z_h)
    return (1 - z) * np.tanh(n_x + expit(r_x + r_h) * n_h) + z * h


def both_ways(layer, rows):
    return layer.both(torch.tensor(np.array(rows), dtype=torch.float32))[0].double().numpy()


@pytest.mark.parametrize("question_first", [False, True])
def test_the_deep_lstm_reader(untrained, question_first):
    network, batch = untrained("deep-lstm", [CLOZE], question_first=question_first)
    W, (d, q) = weights(network), first(network.embedding(batch.passages), network.embedding(batch.questions))
    lower = upper = np.zeros((2, 4))
    for x in [*q, W["delimiter"], *d] if question_first else [*d, W["delimiter"], *q]:
        lower = lstm(W, "layers.0", x, lower, "_l0")
        y_1 = W["W_y.0"] @ lower[0] + W["W_y.0.bias"]
        upper = lstm(W, "layers.1", np.r_[x, y_1], upper, "_l0")
    g = np.r_[y_1, W["W_y.1"] @ upper[0] + W["W_y.1.bias"]]
    assert chances(network, batch) == close(softmax(W["W_a"][:2] @ g))


def test_the_impatient_reader(untrained):
    network, batch = untrained("impatient", [CLOZE])
    W, (y_d, y_q) = weights(network), first(*network.encoder(batch))
    r = W["r_0"]
    for word in y_q:
        s = softmax([W["w_ms"][0] @ np.tanh(W["W_dm"] @ y + W["W_rm"] @ r + W["W_qm"] @ word) for y in y_d])
        r = s @ y_d + np.tanh(W["W_rr"] @ r)
    g = np.tanh(W["W_rg"] @ r + W["W_qg"] @ np.r_[y_q[-1, :4], y_q[0, 4:]])
    assert chances(network, batch) == close(softmax(W["W_a"][:2] @ g))


@pytest.mark.parametrize("self_supervision", [True, False])
def test_the_memory_network(untrained, self_supervision):
    network, batch = untrained("memnn", [CLOZE], window=5, self_supervision=self_supervision)
    W, (d, asked) = (
        weights(network),
        first(network.embedding(batch.passages), network.embedding(batch.questions)),
    )

    def window(name, text, centre):
        return sum(
            W[name][place - centre + 2] * x for place, x in enumerate(text) if abs(place - centre) <= 2
        )

    q, centres = window("A", asked, 1), (0, 2, 4)
    alpha = softmax([window("A", d, centre) @ q + W["tau"] * i / 10 for i, centre in enumerate(centres)])
    if self_supervision:
        assert chances(network, batch) == close([alpha[0] + alpha[2], alpha[1]])
        assert network.losses(batch).numpy() == close([-np.log(max(alpha[0], alpha[2]))])
    else:
        m = alpha @ [window("B", d, centre) for centre in centres]
        assert chances(network, batch) == close(softmax(W["U"][:2] @ (W["H"] @ q + m)))


def test_the_iterative_reader(untrained):
    network, batch = untrained("iterative", [CLOZE], steps=3)
    W, (D, Q), s = weights(network), first(*network.encoder(batch)), np.zeros(8)
    for _ in range(3):
        q = softmax([word @ (W["A_q"] @ s + W["A_q.bias"]) for word in Q]) @ Q
        attention = softmax([word @ (W["A_d"] @ np.r_[s, q] + W["A_d.bias"]) for word in D])
        d = attention @ D
        hidden = np.tanh(W["gates.0"] @ np.r_[s, q, d, q * d] + W["gates.0.bias"])
        r_q, r_d = np.split(expit(W["gates.2"] @ hidden + W["gates.2.bias"]), 2)
        s = gru(W, "inference", np.r_[r_q * q, r_d * d], s)
    assert chances(network, batch) == close([attention[places].sum() for places in MENTIONS])


def test_the_epireader(untrained):
    network, batch = untrained("epireader", [CLOZE], margin=0.9)
    for name, weight in network.named_parameters():
        weight *= 1 if name.startswith("extractor") else 0.3  # or the reasoner's GRU saturates
    embedding, W = network.extractor.encoder.embedding, weights(network)
    S, Q = first(embedding(batch.passages), embedding(batch.questions))

    def convolved(F, rows):
        padded = [0 * rows[0], *rows, 0 * rows[0]]
        return np.array([F @ np.concatenate(padded[place : place + 3]) for place in range(len(rows))])

    def evidence(k):
        M = np.array([[word @ k, max(word @ asked for asked in Q)] for word in S])
        filtered = convolved(W["F_words"], S) + W["F_words.bias"] + convolved(W["F_matches"], M)
        r_H, h = (convolved(W["F_H"], [Q[0], k, Q[2]]) + W["F_H.bias"]).clip(0).max(axis=0), np.zeros(32)
        for sentence in filtered[:4], filtered[4:]:
            r_S = sentence.clip(0).max(axis=0)
            h = gru(W, "evidence", np.r_[r_S @ W["R"] @ r_H, r_S, r_H], h, "_l0")
        return W["w"][0] @ h

    p, e = chances(network.extractor, batch), softmax([evidence(S[0]), evidence(S[2])])
    pi = p * e / (p @ e)
    assert chances(network, batch) == close(pi)
    assert network.losses(batch).numpy() == close([-np.log(p[0]) + 50 * max(0, 0.9 - pi[0] + pi[1])])


def test_the_epireader_leaves_those_not_proposed_last_and_always_trains_on_the_answer(untrained):
    passage = " met ".join(f"@entity{number}" for number in range(8))
    questions = [
        Example(passage, "@placeholder met", answers=f"@entity{n}", tokenized=True) for n in range(8)
    ]
    network, batch = untrained("epireader", questions)
    final, proposed = (
        each(batch)[0].argsort(descending=True).tolist() for each in (network, network.extractor)
    )
    assert final[5:] == proposed[5:]
    assert network.losses(batch).isfinite().all()


def matched(W, D, Q, is_gated):
    def read(cell, words):
        state, outputs = np.zeros((2, 4)), []
        for d in words:
            query = W["match.W_p"] @ d + W["match.W_p.bias"] + W["match.W_r"] @ state[0]
            z = np.r_[d, softmax([W["match.w"][0] @ np.tanh(W["match.W_q"] @ q + query) for q in Q]) @ Q]
            state = lstm(W, cell, z * expit(W["match.gate"] @ z) if is_gated else z, state)
            outputs.append(state[0])
        return np.array(outputs)

    return np.hstack([read("match.cells.0", D), read("match.cells.1", D[::-1])[::-1]])


def pointed(W, H, h):
    state, betas = (h, 0 * h), []
    for _ in "start", "end":
        query = W["pointer.W_a"] @ state[0] + W["pointer.W_a.bias"]
        betas.append(softmax([W["pointer.v"][0] @ np.tanh(W["pointer.V"] @ each + query) for each in H]))
        state = lstm(W, "pointer.cell", betas[-1] @ H, state)
    return betas


def test_match_lstm(untrained):
    network, batch = untrained("match-lstm", [PLAIN])
    W = weights(network)
    start, end = pointed(W, matched(W, *first(*network.encoder(batch)), is_gated=False), np.zeros(8))
    assert chances(network, batch) == close([start, end])
    assert network.losses(batch).numpy() == close([-np.log(start[2] * end[2] + start[4] * end[4])])


def test_r_net(untrained, monkeypatch):
    monkeypatch.setattr(r_net, "_NUMBERS_AT_ONCE", 100)
    network, batch = untrained("r-net", [PLAIN])
    W, (D, Q) = weights(network), first(*network.encoder(batch))
    V, inputs = matched(W, D, Q, is_gated=True), []
    for v in V:
        z = np.r_[v, softmax([W["w_self"][0] @ np.tanh(W["W_key"] @ u + W["W_query"] @ v) for u in V]) @ V]
        inputs.append(z * expit(W["gate"] @ z))
    r_Q = softmax([W["w_pool"][0] @ np.tanh(W["W_pool"] @ q + W["W_pool.bias"]) for q in Q]) @ Q
    assert chances(network, batch) == close(pointed(W, both_ways(network.rnn, inputs), r_Q))


def test_bidaf(untrained):
    network, batch = untrained("bidaf", [PLAIN])
    W, (H, U) = weights(network), first(*network.encoder(batch))
    S = np.array([[W["w_S"][0] @ np.r_[h, u, h * u] for u in U] for h in H])
    summary = softmax(S.max(axis=1)) @ H
    G = [np.r_[h, softmax(row) @ U, h * (softmax(row) @ U), h * summary] for h, row in zip(H, S, strict=True)]
    M = both_ways(network.layers[1], both_ways(network.layers[0], G))
    outputs = ("w_1", M), ("w_2", both_ways(network.layers[2], M))
    assert chances(network, batch) == close([softmax(np.hstack([G, own]) @ W[w][0]) for w, own in outputs])


def test_the_dynamic_coattention_network(untrained):
    network, batch = untrained("dcn", [PLAIN], steps=3, pool_size=3)
    W, (D, Q) = weights(network), first(*network.encoder(batch))
    D = np.vstack([D, W["sentinels"][0]])
    Q = np.array([np.tanh(W["W_Q"] @ q + W["W_Q.bias"]) for q in (*Q, W["sentinels"][1])])
    C_Q = np.array([softmax(D @ q) @ D for q in Q])
    U = both_ways(network.fusion, [np.r_[d, softmax(Q @ d) @ np.hstack([Q, C_Q])] for d in D[:-1]])

    def score(name, u, context):
        def maxout(layer, x):
            return (W[f"{name}.{layer}"] @ x + W[f"{name}.{layer}.bias"]).reshape(3, -1).max(axis=0)

        m_1 = maxout("W_1", np.r_[u, np.tanh(W[f"{name}.W_D"] @ context)])
        return maxout("W_3", np.r_[m_1, maxout("W_2", m_1)])[0]

    s, e, state, losses = 0, 0, np.zeros((2, 4)), []
    for _ in range(3):
        state = lstm(W, "decoder", np.r_[U[s], U[e]], state)
        context = np.r_[state[0], U[s], U[e]]
        start, end = (softmax([score(f"maxouts.{n}", u, context) for u in U]) for n in range(2))
        s, e = start.argmax(), end.argmax()
        losses.append(-np.log(start[2] * end[2] + start[4] * end[4]))
    assert chances(network, batch) == close([start, end])
    assert network.losses(batch).numpy() == close([np.mean(losses)])
