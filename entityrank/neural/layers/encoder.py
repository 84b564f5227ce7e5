"""What the readers share: embeddings, and the states of passage and question."""

import torch
from torch import Tensor, nn

from entityrank.neural.inputs.batching import Batch, Texts
from entityrank.neural.inputs.encoding import ENTITY_ROWS
from entityrank.neural.inputs.vocabulary import SHAPES
from entityrank.neural.layers.recurrent import BiRNN
from entityrank.neural.settings import Settings


class Embedding(nn.Module):
    """A token is its word's vector, plus its entity number's if it has one."""

    def __init__(self, words: int, settings: Settings) -> None:
        super().__init__()
        self.words = nn.Embedding(words, settings.embedding_size).requires_grad_(settings.tune_embeddings)
        self.entities = nn.Embedding(1 + ENTITY_ROWS, settings.embedding_size, padding_idx=0)

    def forward(self, texts: Texts) -> Tensor:
        return self.words(texts.words) + self.entities(texts.entities)


class Encoder(nn.Module):
    """Gives D, the passages' states, and Q, the questions'. A passage is read once for all its questions."""

    def __init__(self, words: int, settings: Settings) -> None:
        super().__init__()
        self.embedding = Embedding(words, settings)
        self.passage = BiRNN(settings.embedding_size, settings)
        self.question = BiRNN(settings.embedding_size, settings)

    def start_matched(self) -> None:
        self.question.load_state_dict(self.passage.state_dict())

    def forward(self, batch: Batch) -> tuple[Tensor, Tensor]:
        passages, questions = batch.passages, batch.questions
        D = self.passage(self.embedding(passages), passages.mask, passages.lengths)
        Q = self.question(self.embedding(questions), questions.mask, questions.lengths)
        return D.index_select(0, batch.passage_of), Q


class SpanEncoder(nn.Module):
    """The span readers' D and Q, from one recurrent layer.

    A word's shape stands in for the papers' character embeddings. With `word_in_question`, each word also knows
    whether the other text has it. None of the four papers has that flag, which is there for short runs.
    """

    def __init__(self, words: int, settings: Settings) -> None:
        super().__init__()
        self.embedding = Embedding(words, settings)
        self.shapes = nn.Embedding(len(SHAPES), settings.embedding_size)
        self.is_shared = nn.Embedding(2, settings.embedding_size) if settings.word_in_question else None
        self.rnn = BiRNN(settings.embedding_size, settings)

    def forward(self, batch: Batch) -> tuple[Tensor, Tensor]:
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
