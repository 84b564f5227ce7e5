"""A reader's first weights, and pretrained word vectors to start from: a GloVe text file, or a spaCy pipeline's."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from xopen import xopen

from entityrank._runtime.progress import log, track
from entityrank.errors import InputError
from entityrank.neural.layers import embedding_of
from entityrank.neural.settings import ReaderSettings
from entityrank.neural.training.overlap import start_with_overlap

_SPREAD = 0.3  # of an embedding's numbers


@torch.no_grad()
def initialise(network: nn.Module, settings: ReaderSettings, words: Sequence[str]) -> None:
    {"normal": _as_chen, "orthogonal": _as_kadlec}.get(settings.initialisation, _matched)(network)
    embedding = embedding_of(network)
    embedding.entities.weight[0] = 0
    if settings.embeddings != "random":
        rows, vectors = pretrained_vectors(settings.embeddings, words, settings.embedding_size)
        embedding.words.weight[rows] = torch.from_numpy(
            _whitened(vectors) if settings.whiten_embeddings else vectors
        )
        log.info("%s of %s words start from pretrained vectors", f"{len(rows):,}", f"{len(words):,}")
    if settings.initialisation == "overlap":
        start_with_overlap(network)


def _weights(network: nn.Module) -> Iterator[tuple[str, Tensor, tuple[Tensor, ...]]]:
    """Each with its name in its layer and, if that is recurrent, its part for each gate."""
    for layer in network.modules():
        is_recurrent = isinstance(layer, nn.RNNBase | nn.RNNCellBase)
        for name, weight in layer.named_parameters(recurse=False):
            yield name, weight, weight.split(layer.hidden_size) if is_recurrent else ()


def _as_chen(network: nn.Module) -> None:
    """Recurrent weights from N(0, 0.1); attention, output and embeddings from U(-0.01, 0.01)."""
    for name, weight, gates in _weights(network):
        if name.startswith("bias"):
            weight.zero_()
        elif gates:
            weight.normal_(0, 0.1)
        else:
            weight.uniform_(-0.01, 0.01)


def _as_kadlec(network: nn.Module) -> None:
    """An orthogonal matrix for each gate; all else from U(-0.1, 0.1)."""
    for name, weight, gates in _weights(network):
        if name.startswith("bias"):
            weight.zero_()
        elif gates:
            for gate in gates:
                nn.init.orthogonal_(gate)
        else:
            weight.uniform_(-0.1, 0.1)


def _matched(network: nn.Module) -> None:
    """Attention favours the words that passage and question share from the first step.

    Each layer's `start_matched` does its part, such as giving both texts one encoder.
    """
    for layer in network.modules():
        if isinstance(layer, nn.Embedding):
            layer.weight.normal_(0, _SPREAD)
    for name, weight, gates in _weights(network):
        if name.startswith("bias"):
            weight.zero_()
        if name.startswith("bias_hh"):  # in both cells, the second gate is the one that keeps the old state
            gates[1].fill_(1)
    for layer in network.modules():
        if hasattr(layer, "start_matched"):
            layer.start_matched()


_SPACY = "spacy"


def check_source(source: str) -> None:
    if source != "random" and source.partition(":")[0] != _SPACY and not Path(source).is_file():
        raise InputError(
            f"{source}: there is no such file of word vectors; give a GloVe text file, spacy, spacy:PIPELINE or random"
        )


def pretrained_vectors(source: str, words: Sequence[str], size: int) -> tuple[list[int], np.ndarray]:
    """The rows of the words that the source has, and their vectors. Wider ones keep their principal components."""
    kind, _, pipeline = source.partition(":")
    found = _spacy_vectors(pipeline, words) if kind == _SPACY else _glove_vectors(Path(source), words)
    if not found:
        raise InputError(f"{source} has a vector for none of the training words; give other embeddings")
    rows = [row for row, word in enumerate(words) if word in found]
    vectors = np.stack([found[words[row]] for row in rows])
    if vectors.shape[1] < size:
        raise InputError(
            f"the vectors of {source} have {vectors.shape[1]} numbers; set the embedding size to that, not {size}"
        )
    if vectors.shape[1] > size:
        vectors -= vectors.mean(axis=0)
        vectors = vectors @ np.linalg.eigh(vectors.T @ vectors).eigenvectors[:, -size:]
    return rows, vectors


def _whitened(vectors: np.ndarray) -> np.ndarray:
    """Of one length and spread evenly, so that unlike words are nearly at right angles and matches stand out."""
    directions = np.linalg.svd(vectors - vectors.mean(axis=0), full_matrices=False).U
    spread = np.sqrt(np.mean(directions**2, axis=1, keepdims=True))
    return np.pad(
        _SPREAD * directions / (spread + 1e-9), ((0, 0), (0, vectors.shape[1] - directions.shape[1]))
    )


def _spacy_vectors(pipeline: str, words: Sequence[str]) -> dict[str, np.ndarray]:
    from entityrank.text.spacy_pipeline import DEFAULT_PIPELINE, load_pipeline

    vocab = load_pipeline(pipeline or DEFAULT_PIPELINE).vocab
    return {word: np.asarray(vocab.get_vector(word)) for word in words if vocab.has_vector(word)}


def _glove_vectors(path: Path, words: Sequence[str]) -> dict[str, np.ndarray]:
    """A word's first line wins, in any letter case. Words may hold spaces, as in GloVe's largest file."""
    wanted, found, width = set(words), {}, 0
    with xopen(path, encoding="utf-8-sig", errors="replace") as lines:
        for number, line in enumerate(track(lines, "Reading word vectors"), 1):
            if not width:
                cells = line.split()
                is_header = len(cells) == 2 and all(
                    map(str.isdecimal, cells)
                )  # as word2vec and fastText write
                if is_header or not cells:
                    continue
                width = max(len(cells) - 1, 1)
            if "".join(line.split(maxsplit=1)[:1]).lower() in wanted or number == 1:
                word, vector = _glove_line(line, width, f"{path}, line {number}")
                if word in wanted:
                    found[word] = vector
                    wanted.remove(word)
    return found


def _glove_line(line: str, width: int, place: str) -> tuple[str, np.ndarray]:
    word, *cells = line.rsplit(maxsplit=width)
    try:
        vector = np.array(cells, np.float32)
    except ValueError:
        vector = np.zeros(0, np.float32)
    if len(vector) != width or not np.isfinite(vector).all():
        raise InputError(
            f"{place}: this is not a word and {width} numbers; give vectors in GloVe's text format"
        )
    return word.lower(), vector
