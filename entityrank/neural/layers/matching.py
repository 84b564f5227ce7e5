"""The two layers that Match-LSTM introduced, and R-NET took over."""

import torch
from torch import Tensor, nn, tanh

from entityrank.neural.layers.attention import masked_log_softmax, masked_softmax, weighted_sum
from entityrank.neural.layers.recurrent import Mirror, first_state, new_cell, output_of
from entityrank.neural.settings import Settings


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

    def __init__(self, settings: Settings, is_gated: bool) -> None:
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

    def __init__(self, settings: Settings) -> None:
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
