"""What the readers share: embeddings, and a bidirectional recurrent layer each for passage and question."""

import torch
from torch import Tensor, nn

from entityrank.neural.inputs.batching import Batch, Texts
from entityrank.neural.inputs.dataset import ENTITY_ROWS
from entityrank.neural.settings import Settings


class Embedding(nn.Module):
    """A token is its word's vector, plus its entity number's if it has one."""

    def __init__(self, words: int, settings: Settings) -> None:
        super().__init__()
        self.words = nn.Embedding(words, settings.embedding_size)
        self.entities = nn.Embedding(1 + ENTITY_ROWS, settings.embedding_size, padding_idx=0)

    def forward(self, texts: Texts) -> Tensor:
        return self.words(texts.words) + self.entities(texts.entities)


class BiRNN(nn.Module):
    """[texts, places, inputs] to [texts, places, 2 * hidden]. Both directions meet the padding last.

    Packed sequences would do the same, but on a CPU they forgo the fused kernels.
    """

    def __init__(self, inputs: int, settings: Settings) -> None:
        super().__init__()
        cell = nn.LSTM if settings.cell == "lstm" else nn.GRU
        self.rightward = cell(inputs, settings.hidden_size, batch_first=True)
        self.leftward = cell(inputs, settings.hidden_size, batch_first=True)
        self.dropout = nn.Dropout(settings.dropout)
        self.mixed_precision = settings.mixed_precision

    def forward(self, inputs: Tensor, mask: Tensor) -> Tensor:
        inputs, mirror = self.dropout(inputs), _mirrored_places(mask)
        # Attention stays in full precision, since a long passage's weights underflow in half.
        with torch.autocast("cuda", enabled=self.mixed_precision and self.training and inputs.is_cuda):
            rightward, _ = self.rightward(inputs)
            leftward, _ = self.leftward(_reordered(inputs, mirror))
        return torch.cat([rightward, _reordered(leftward, mirror)], dim=-1).to(inputs.dtype)


def _mirrored_places(mask: Tensor) -> Tensor:
    """For the flattened batch, the order that reverses each text and leaves its padding behind it."""
    texts, width = mask.shape
    places = torch.arange(width, device=mask.device)
    mirrored = torch.where(mask, mask.sum(dim=1, keepdim=True) - 1 - places, places)
    return (mirrored + width * torch.arange(texts, device=mask.device)[:, None]).flatten()


def _reordered(states: Tensor, order: Tensor) -> Tensor:
    return states.flatten(0, 1).index_select(0, order).view(states.shape)


class Encoder(nn.Module):
    """Gives D, the passages' states, and Q, the questions'. A passage is read once for all its questions."""

    def __init__(self, words: int, settings: Settings) -> None:
        super().__init__()
        self.embedding = Embedding(words, settings)
        self.passage = BiRNN(settings.embedding_size, settings)
        self.question = BiRNN(settings.embedding_size, settings)

    def forward(self, batch: Batch) -> tuple[Tensor, Tensor]:
        D = self.passage(self.embedding(batch.passages), batch.passages.mask)
        Q = self.question(self.embedding(batch.questions), batch.questions.mask)
        return D.index_select(0, batch.passage_of), Q


def final_states(states: Tensor, mask: Tensor) -> Tensor:
    """One vector for each text: where each direction ends."""
    rightward, leftward = states.chunk(2, dim=-1)
    return torch.cat([state_at(rightward, mask.sum(dim=1) - 1), leftward[:, 0]], dim=-1)


def state_at(states: Tensor, places: Tensor) -> Tensor:
    return states[torch.arange(len(states), device=states.device), places]
