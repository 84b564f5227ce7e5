"""First weights with which the Stanford reader already attends to the entity whose neighbours are the blank's.

From random weights it takes many epochs to find that rule. The first two axes of an embedding mark the blank and
the entities, and each direction of an encoder starts with three kinds of unit:

- most sum the words read so far, each fading at its own pace;
- the last few hold only the present token, so that W_a can tell which entity it is;
- one marks a place: in the passage an entity, and in the question that the blank is behind, which stops the sums.
"""

import torch
from torch import Tensor, nn

from entityrank.neural.layers import Embedding
from entityrank.neural.readers.stanford import StanfordReader

_BLANK, _ENTITY = 0, 1  # axes of an embedding
_MARK = 0  # a unit
_PRESENT_SHARE = 0.2
_FULL_LENGTH_FROM = 1000  # commoner words are shorter, so that sharing them counts for less


def start_with_overlap(reader: StanfordReader) -> None:
    encoder = reader.encoder
    hidden = encoder.passage.both.hidden_size
    present = slice(hidden - max(int(_PRESENT_SHARE * hidden), 1), hidden)
    _mark_embeddings(encoder.embedding)
    for direction in encoder.passage.both.all_weights:
        _sum_words(direction, present)
    encoder.start_matched()
    W_s, W_a = reader.W_s.weight.view(2, hidden, 2, hidden), reader.W_a.weight.view(-1, 2, hidden).zero_()
    for side, (passage, question) in enumerate(
        zip(encoder.passage.both.all_weights, encoder.question.both.all_weights, strict=True)
    ):
        _mark(passage, _ENTITY, forget_bias=-3)
        _mark(question, _BLANK, forget_bias=6)
        takes, keeps, _, _ = question[1].chunk(4)
        takes[_MARK + 1 :, _MARK], keeps[_MARK + 1 :, _MARK] = -4, 4
        W_s[side, present], W_s[side, _MARK, side, _MARK] = 0, 5
        content = passage[0].chunk(4)[2]
        W_a[:, side, present] = 2 * torch.tanh(encoder.embedding.entities.weight[1:] @ content[present].T)


def _mark_embeddings(embedding: Embedding) -> None:
    words, entities = embedding.words.weight, embedding.entities.weight
    ranks = torch.arange(len(words)) + 3.0
    words *= (ranks.log() / torch.tensor(_FULL_LENGTH_FROM).log()).clamp(0.25, 1.1)[:, None]
    words[:, : _ENTITY + 1], entities[:, : _ENTITY + 1] = 0, 0
    words[0, _BLANK], entities[1:, _ENTITY] = 2, 1


def _sum_words(direction: list[Tensor], present: slice) -> None:
    """An LSTM's gates come in the order input, forget, content, output."""
    of_input, of_state, _, bias = direction
    of_input *= 0.5
    of_state *= 0.3
    content, (takes, keeps, _, shows) = of_input.chunk(4)[2], bias.chunk(4)
    nn.init.orthogonal_(content)
    content[:, : _ENTITY + 1] = 0
    content[present] *= 2
    takes[:], keeps[:], shows[:] = 0.5, torch.linspace(1, 3, len(keeps)), 1
    keeps[present] = -3


def _mark(direction: list[Tensor], axis: int, forget_bias: float) -> None:
    of_input, of_state, _, bias = (each.unflatten(0, (4, -1))[:, _MARK] for each in direction)
    of_input[:], of_state[:], bias[:] = 0, 0, torch.tensor([3, forget_bias, 0, 3])
    of_input[2, axis] = 2
