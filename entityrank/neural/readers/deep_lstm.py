"""The Deep LSTM Reader (Hermann et al. 2015), with torch's cell, which has no peepholes."""

import torch
from torch import Tensor, nn

from entityrank.neural.batches import ReaderBatch
from entityrank.neural.layers import Embedding, EntityOutput, state_at
from entityrank.neural.readers.base import ClozeReader
from entityrank.neural.settings import ReaderSettings

LAYERS = 2


class DeepLSTMReader(ClozeReader):
    """x = one text ||| the other,  y'(t, k) = W_ky LSTM_k(x(t) ‖ y'(t, k - 1)),  g = y'(T, 1) ‖ y'(T, 2)."""

    def __init__(self, words: int, settings: ReaderSettings) -> None:
        super().__init__()
        size, hidden = settings.embedding_size, settings.hidden_size
        layer = nn.LSTM if settings.cell == "lstm" else nn.GRU
        self.question_first = settings.question_first
        self.embedding = Embedding(words, settings)
        self.delimiter = nn.Parameter(0.3 * torch.randn(size))
        self.dropout = nn.Dropout(settings.dropout)
        self.layers = nn.ModuleList(
            layer(size + hidden * (k > 0), hidden, batch_first=True) for k in range(LAYERS)
        )
        self.W_y = nn.ModuleList(nn.Linear(hidden, hidden) for _ in range(LAYERS))
        self.W_a = EntityOutput(LAYERS * hidden)

    def start_matched(self) -> None:
        """It has no attention to match, so its first layer starts as a long memory of the entities that it reads.

        From random weights it forgets the passage within a few words, and needs hours to learn not to.
        """
        weights, hidden = dict(self.layers[0].named_parameters()), self.W_y[0].in_features
        write, keep, _ = weights["bias_hh_l0"].split(hidden)[:3]
        write.fill_(-3)
        keep.fill_(7)
        weights["weight_hh_l0"].zero_()
        reading = nn.init.eye_(weights["weight_ih_l0"].split(hidden)[2])
        nn.init.eye_(self.W_y[0].weight)
        self.W_a.weight[:, :hidden] = 3 * self.embedding.entities.weight[1:] @ reading.T
        self.embedding.words.weight *= 0.1

    def forward(self, batch: ReaderBatch) -> Tensor:
        x, lengths = self.one_sequence(batch)
        x, y = self.dropout(x), list[Tensor]()
        for layer, W_y in zip(self.layers, self.W_y, strict=True):
            y.append(W_y(layer(torch.cat([x, *y[-1:]], dim=2))[0]))
        g = torch.cat([state_at(each, lengths - 1) for each in y], dim=1)
        return self.W_a.choose(g, batch.in_passage)

    def one_sequence(self, batch: ReaderBatch) -> tuple[Tensor, Tensor]:
        """x, with all the padding at its end, and its lengths."""
        delimiter = self.delimiter.expand(len(batch.blank), 1, -1)
        parts = [
            (self.embedding(batch.passages).index_select(0, batch.passage_of), batch.passage_mask),
            (delimiter, batch.in_passage.new_ones(len(delimiter), 1)),
            (self.embedding(batch.questions), batch.questions.mask),
        ][:: -1 if self.question_first else 1]
        x, mask = (torch.cat(each, dim=1) for each in zip(*parts, strict=True))
        words_first = (~mask).byte().argsort(dim=1, stable=True)
        return x.gather(1, words_first[:, :, None].expand_as(x)), mask.sum(dim=1)
