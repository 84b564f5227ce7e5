"""The layers that readers share: attention, recurrence, encoders, match layers and the span decoder."""

from collections import defaultdict
from typing import TypeAlias

import numpy as np
import torch
from torch import Tensor, nn, tanh
from torch.nn.utils.rnn import PackedSequence

from entityrank.data.example import Candidate, Example, Span
from entityrank.data.ranking import Phrase
from entityrank.neural.batches import ReaderBatch, Texts
from entityrank.neural.dataset import SHAPES
from entityrank.neural.encoding import ENTITY_ROWS, Words
from entityrank.neural.settings import ReaderSettings

IMPOSSIBLE = -70.0  # the log-probability of a candidate that the passage does not mention
MASKED = -1e30  # finite, so that a row with nothing left in it gives no NaN


def masked_softmax(scores: Tensor, mask: Tensor, dim: int) -> Tensor:
    return scores.masked_fill(~mask, MASKED).softmax(dim)


def masked_log_softmax(scores: Tensor, mask: Tensor) -> Tensor:
    return scores.masked_fill(~mask, MASKED).log_softmax(dim=-1)


def dot(states: Tensor, vector: Tensor) -> Tensor:
    """[questions, places, size] with [questions, size] gives [questions, places]."""
    return (vector[:, None, :] @ states.mT)[:, 0]


def weighted_sum(states: Tensor, weights: Tensor) -> Tensor:
    """[questions, places, size] with [questions, places] gives [questions, size]."""
    return (weights[:, None, :] @ states)[:, 0]


def times_own_passage(vectors: Tensor, matrices: Tensor, batch: ReaderBatch) -> Tensor:
    """Each question's vector times its passage's matrix, without a copy of the matrix for each question."""
    numbers = torch.arange(len(vectors), device=vectors.device)
    turns = numbers - torch.searchsorted(batch.passage_of, batch.passage_of)
    grouped = vectors.new_zeros(len(matrices), batch.most_questions, vectors.shape[1])
    return (grouped.index_put((batch.passage_of, turns), vectors) @ matrices)[batch.passage_of, turns]


def sum_over_mentions(attention: Tensor, batch: ReaderBatch) -> Tensor:
    """log P(c) = log Σ s_i over the mentions i of c. A mention of several words gets their mean."""
    mentions = batch.mentions
    return sum_by_candidate(attention.gather(1, mentions.places) * mentions.shares, batch)


def sum_by_candidate(shares: Tensor, batch: ReaderBatch) -> Tensor:
    """From a probability for each token of each mention, the log of each candidate's sum."""
    sums = shares.new_zeros(batch.in_passage.shape).scatter_add(1, batch.mentions.candidates, shares)
    return torch.where(batch.in_passage, (sums + 1e-30).log(), IMPOSSIBLE)


class EntityOutput(nn.Linear):
    """A softmax of W_a o over the passage's entities, with a row of W_a for each entity number."""

    def __init__(self, size: int) -> None:
        super().__init__(size, ENTITY_ROWS, bias=False)

    def choose(self, vector: Tensor, in_passage: Tensor) -> Tensor:
        numbers = torch.arange(in_passage.shape[1], device=vector.device) % ENTITY_ROWS
        scores = masked_log_softmax(vector @ self.weight[numbers].T, in_passage)
        return torch.where(in_passage, scores, IMPOSSIBLE)


State: TypeAlias = Tensor | tuple[Tensor, Tensor]  # a GRU's, or an LSTM's


class BiRNN(nn.Module):
    """[texts, places, inputs] to [texts, places, 2 * hidden]. The states at padding mean nothing."""

    def __init__(self, inputs: int, settings: ReaderSettings) -> None:
        super().__init__()
        layer = nn.LSTM if settings.cell == "lstm" else nn.GRU
        self.both = layer(inputs, settings.hidden_size, batch_first=True, bidirectional=True)
        self.dropout = nn.Dropout(settings.dropout)
        self.mixed_precision = settings.mixed_precision

    def forward(self, inputs: Tensor, mask: Tensor, lengths: np.ndarray) -> Tensor:
        inputs = self.dropout(inputs)
        return self.packed(inputs, mask, lengths) if inputs.is_cuda else self.mirrored(inputs, mask)

    def packed(self, inputs: Tensor, mask: Tensor, lengths: np.ndarray) -> Tensor:
        """Both directions in one call of cuDNN. `pack_padded_sequence` would sync, and copy place by place."""
        texts, width = mask.shape
        longest_first = mask.sum(dim=1).argsort(descending=True, stable=True)
        by_place = (longest_first * width + torch.arange(width, device=mask.device)[:, None]).flatten()
        words = by_place[(~mask.flatten()[by_place]).byte().argsort(stable=True)[: int(lengths.sum())]]
        sizes = torch.as_tensor((lengths > np.arange(lengths.max())[:, None]).sum(axis=1), dtype=torch.int64)
        # Attention stays in full precision, since a long passage's weights underflow in half.
        with torch.autocast("cuda", enabled=self.mixed_precision and self.training and inputs.is_cuda):
            states = self.both(PackedSequence(inputs.flatten(0, 1).index_select(0, words), sizes))[0].data
        padded = inputs.new_zeros(texts * width, states.shape[1]).index_copy(
            0, words, states.to(inputs.dtype)
        )
        return padded.view(texts, width, -1)

    def mirrored(self, inputs: Tensor, mask: Tensor) -> Tensor:
        """One direction at a time, since on a CPU packed sequences forgo the fused kernels."""
        rightward, leftward = self.both.all_weights
        mirror = Mirror(mask)
        states = [self._read(inputs, rightward), mirror(self._read(mirror(inputs), leftward))]
        return torch.cat(states, dim=-1)

    def _read(self, inputs: Tensor, weights: list[Tensor]) -> Tensor:
        zero = inputs.new_zeros(1, len(inputs), self.both.hidden_size)
        layer, start = (torch.lstm, (zero, zero)) if isinstance(self.both, nn.LSTM) else (torch.gru, zero)
        options = {"has_biases": True, "num_layers": 1, "dropout": 0.0, "bidirectional": False}
        return layer(inputs, start, weights, train=self.training, batch_first=True, **options)[0]


class Mirror:
    """Reverses each text of a batch, and leaves its padding behind it."""

    def __init__(self, mask: Tensor) -> None:
        texts, width = mask.shape
        places = torch.arange(width, device=mask.device)
        mirrored = torch.where(mask, mask.sum(dim=1, keepdim=True) - 1 - places, places)
        self._order = (mirrored + width * torch.arange(texts, device=mask.device)[:, None]).flatten()

    def __call__(self, states: Tensor) -> Tensor:
        return states.flatten(0, 1).index_select(0, self._order).view(states.shape)


def new_cell(inputs: int, size: int, settings: ReaderSettings) -> nn.Module:
    return (nn.LSTMCell if settings.cell == "lstm" else nn.GRUCell)(inputs, size)


def first_state(cell: nn.Module, output: Tensor) -> State:
    return (output, torch.zeros_like(output)) if isinstance(cell, nn.LSTMCell) else output


def output_of(state: State) -> Tensor:
    return state[0] if isinstance(state, tuple) else state


class Embedding(nn.Module):
    """A token is its word's vector, plus its entity number's if it has one, and its shape's with `word_shapes`."""

    def __init__(self, words: int, settings: ReaderSettings) -> None:
        super().__init__()
        self.words = nn.Embedding(words, settings.embedding_size).requires_grad_(settings.tune_embeddings)
        self.entities = nn.Embedding(1 + ENTITY_ROWS, settings.embedding_size, padding_idx=0)
        self.shapes = nn.Embedding(len(SHAPES), settings.embedding_size) if settings.word_shapes else None

    def forward(self, texts: Texts) -> Tensor:
        vectors = self.words(texts.words) + self.entities(texts.entities)
        return vectors if self.shapes is None else vectors + self.shapes(texts.shapes)


class Encoder(nn.Module):
    """Gives D, the passages' states, and Q, the questions'. A passage is read once for all its questions."""

    def __init__(self, words: int, settings: ReaderSettings) -> None:
        super().__init__()
        self.embedding = Embedding(words, settings)
        self.passage = BiRNN(settings.embedding_size, settings)
        self.question = BiRNN(settings.embedding_size, settings)

    def start_matched(self) -> None:
        self.question.load_state_dict(self.passage.state_dict())

    def forward(self, batch: ReaderBatch) -> tuple[Tensor, Tensor]:
        D, Q = self.texts(batch)
        return D.index_select(0, batch.passage_of), Q

    def texts(self, batch: ReaderBatch) -> tuple[Tensor, Tensor]:
        """D has a row for each passage here, where `forward` repeats it for each question."""
        passages, questions = batch.passages, batch.questions
        D = self.passage(self.embedding(passages), passages.mask, passages.lengths)
        return D, self.question(self.embedding(questions), questions.mask, questions.lengths)


class SpanEncoder(nn.Module):
    """The span readers' D and Q, from one recurrent layer.

    A word's shape stands in for the papers' character embeddings. With `word_in_question`, each word also knows
    whether the other text has it. None of the four papers has that flag, which is there for short runs.
    """

    def __init__(self, words: int, settings: ReaderSettings) -> None:
        super().__init__()
        self.embedding = Embedding(words, settings)
        self.shapes = nn.Embedding(len(SHAPES), settings.embedding_size)
        self.is_shared = nn.Embedding(2, settings.embedding_size) if settings.word_in_question else None
        self.rnn = BiRNN(settings.embedding_size, settings)

    def forward(self, batch: ReaderBatch) -> tuple[Tensor, Tensor]:
        passage, question = (
            self.embedding.words(texts.words) + self.shapes(texts.shapes)
            for texts in (batch.passages, batch.questions)
        )
        passage = passage.index_select(0, batch.passage_of)
        if self.is_shared is not None:
            shared = batch.shared_words()
            passage = passage + self.is_shared(shared.any(dim=2).long())
            question = question + self.is_shared(shared.any(dim=1).long())
        D = self.rnn(passage, batch.passage_mask, batch.passage_lengths)
        return D, self.rnn(question, batch.questions.mask, batch.questions.lengths)


def embedding_of(network: nn.Module) -> Embedding:
    return next(module for module in network.modules() if isinstance(module, Embedding))


def final_states(states: Tensor, mask: Tensor) -> Tensor:
    """One vector for each text: where each direction ends."""
    rightward, leftward = states.chunk(2, dim=-1)
    return torch.cat([state_at(rightward, mask.sum(dim=1) - 1), leftward[:, 0]], dim=-1)


def state_at(states: Tensor, places: Tensor) -> Tensor:
    return states[torch.arange(len(states), device=states.device), places]


class InputGate(nn.Linear):
    """x ⊙ sigmoid(W_g x)"""

    def __init__(self, size: int) -> None:
        super().__init__(size, size, bias=False)

    def forward(self, x: Tensor) -> Tensor:
        return x * super().forward(x).sigmoid()


class MatchRNN(nn.Module):
    """α_i = softmax(wᵀ tanh(W_q Q + W_p d_i + W_r h_{i-1})),  z_i = [d_i; α_i Q],  h_i = RNN(z_i, h_{i-1}).

    Each direction has its own cell, and both have one attention. If `is_gated`, z_i passes an `InputGate`.
    """

    def __init__(self, settings: ReaderSettings, is_gated: bool) -> None:
        super().__init__()
        size, hidden = 2 * settings.hidden_size, settings.hidden_size
        self.W_q = nn.Linear(size, hidden, bias=False)
        self.W_p = nn.Linear(size, hidden)
        self.W_r = nn.Linear(hidden, hidden, bias=False)
        self.w = nn.Linear(hidden, 1, bias=False)
        self.gate = InputGate(2 * size) if is_gated else nn.Identity()
        self.cells = nn.ModuleList(new_cell(2 * size, hidden, settings) for _ in ("rightward", "leftward"))
        self.dropout = nn.Dropout(settings.dropout)

    def forward(self, D: Tensor, Q: Tensor, passage_mask: Tensor, question_mask: Tensor) -> Tensor:
        # The mirrored passages join the batch, so that one loop serves both directions.
        mirror, D = Mirror(passage_mask), self.dropout(D)
        D, Q, question_mask = torch.cat([D, mirror(D)]), Q.repeat(2, 1, 1), question_mask.repeat(2, 1)
        keys, h, outputs = self.W_q(Q), D.new_zeros(len(D), self.W_r.in_features), []
        states = list(map(first_state, self.cells, h.chunk(2)))
        for d, query in zip(D.unbind(1), self.W_p(D).unbind(1), strict=True):
            G = tanh(keys + (query + self.W_r(h))[:, None])
            alpha = masked_softmax(self.w(G).squeeze(2), question_mask, dim=1)
            z = self.gate(torch.cat([d, weighted_sum(Q, alpha)], dim=1))
            states = [
                cell(own, state) for cell, own, state in zip(self.cells, z.chunk(2), states, strict=True)
            ]
            outputs.append(h := torch.cat(list(map(output_of, states))))
        rightward, leftward = torch.stack(outputs, dim=1).chunk(2)
        return torch.cat([rightward, mirror(leftward)], dim=2)


class Pointer(nn.Module):
    """β_k = softmax(vᵀ tanh(V H + W_a h_{k-1})),  h_k = RNN(β_k H, h_{k-1}).  β_1 is the start, and β_2 the end."""

    def __init__(self, settings: ReaderSettings) -> None:
        super().__init__()
        size, hidden = 2 * settings.hidden_size, settings.hidden_size
        self.V = nn.Linear(size, hidden, bias=False)
        self.W_a = nn.Linear(size, hidden)
        self.v = nn.Linear(hidden, 1, bias=False)
        self.cell = new_cell(size, size, settings)

    def start_matched(self) -> None:
        """Where tanh is nearly linear, h shifts every place's score alike, and the end cannot leave the start."""
        for layer in (self.V, self.W_a):
            layer.weight.normal_(0, 3 / layer.in_features**0.5)

    def forward(self, H: Tensor, mask: Tensor, h_0: Tensor) -> Tensor:
        keys = self.V(H)

        def point(h: Tensor) -> Tensor:
            return masked_log_softmax(self.v(tanh(keys + self.W_a(h)[:, None])).squeeze(2), mask)

        start = point(h_0)
        h_1 = output_of(self.cell(weighted_sum(H, start.exp()), first_state(self.cell, h_0)))
        return torch.stack([start, point(h_1)], dim=1)


LONGEST_SPAN = 30  # words
_MOST_SPANS = 100


def best_spans(bounds: Tensor, count: int) -> Tensor:
    """[questions, 2, places] to [questions, count, 2]: the first and last places with most P(start) P(end)."""
    starts, ends = bounds.unbind(dim=1)
    ends = nn.functional.pad(ends, (0, LONGEST_SPAN - 1), value=MASKED).unfold(1, LONGEST_SPAN, 1)
    best = (starts[:, :, None] + ends).flatten(1).topk(count).indices
    first = best // LONGEST_SPAN
    return torch.stack([first, first + best % LONGEST_SPAN], dim=2)


def scored_spans(example: Example, bounds: Tensor) -> tuple[list[Candidate], np.ndarray]:
    """The question's own candidates, or else the best spans, with log Σ P(start) P(end) over their mentions."""
    passage = Words.of(example)
    starts, ends = bounds.double().numpy()
    if example.candidates is None:
        found = _phrases(passage, bounds[:, : len(passage.words)])
    else:
        found = {candidate: passage.mentions(candidate) for candidate in example.candidates}
    candidates = sorted(found, key=lambda each: (not found[each], min(found[each], default=()), each.name))
    scores = [
        np.logaddexp.reduce([IMPOSSIBLE, *(starts[first] + ends[last] for first, last in found[candidate])])
        for candidate in candidates
    ]
    return candidates, np.array(scores, np.float64)


def _phrases(passage: Words, bounds: Tensor) -> dict[Candidate, list[Span]]:
    """Spans that are spelt alike are one phrase, whose first mention is its best."""
    size, spans = len(passage.words), defaultdict[str, list[Span]](list)
    for first, last in best_spans(bounds[None], min(_MOST_SPANS, size * LONGEST_SPAN))[0].tolist():
        if last < size:
            spans[passage.text[passage.starts[first] : passage.ends[last]]].append((first, last))
    return {
        Phrase(name, mentions=tuple((passage.starts[first], passage.ends[last]) for first, last in own)): own
        for name, own in spans.items()
    }
