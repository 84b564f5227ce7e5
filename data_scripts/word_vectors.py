"""The vocabulary and word vectors that `wh` starts from: word_vectors.py DATA OUTPUT.model.

Each word's vector is all-MiniLM-L6-v2's embedding of that word alone, reduced by PCA, and then drawn towards its
WordNet synonyms and derived forms (retrofitting; Faruqui et al. 2015). The output is `cnn-fast` with these words,
and serves only as `extract --like`. It needs onnxruntime and huggingface_hub.
"""

import json
import lzma
import re
import sys
import tarfile
from collections import Counter, defaultdict
from collections.abc import Container, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from entityrank._runtime.hashes import word_hash
from entityrank.features.chunks import FittedGroups
from entityrank.features.statistics.vocabulary import Vocabulary
from entityrank.features.statistics.word_vectors import WordVectors
from entityrank.first_stage.transformer.reader import import_onnxruntime
from entityrank.models import find_model
from entityrank.ranking.model import Model
from entityrank.text.arrays import FIRST_WORD
from entityrank.text.languages import get_language

ENCODER, REVISION = "Xenova/all-MiniLM-L6-v2", "751bff37182d3f1213fa05d7196b954e230abad9"
WORDS, WIDTH = 45_000, 128
PULL = 0.5  # of a word's relatives, beside its own vector
_TEXTS = ("squad/train-backtranslated.json.xz", "qa/policyqa-dev.json.xz", "qa/covidqa.json.xz")
_NEWS_BYTES = 30_000_000
_WORD = re.compile(r"[a-z]+|(?<![\d.,])(?:1[89]|20)\d\d\b|[$€£%]")
_PARTS_OF_SPEECH = {"noun": "n", "verb": "v", "adj": "a", "adv": "r"}
_POINTERS = ("+", "\\", "=")  # derived form, pertainym, attribute
_SENSES = 2


def common_words(data: Path, encoder_words: set[str]) -> list[str]:
    counts: Counter[str] = Counter()
    for name in (*_TEXTS, "cnn/stories-train-1.tar.xz"):
        with lzma.open(data / name) as file:
            counts.update(_WORD.findall(file.read(_NEWS_BYTES).decode(errors="replace").lower()))
    counts.update(dict.fromkeys(filter(_WORD.fullmatch, sorted(encoder_words)), 20))
    return [word for word, _ in counts.most_common(WORDS)]


def word_pieces(word: str, known: Container[str], mark: str = "") -> Iterator[str]:
    """BERT's: the longest known start, again and again."""
    if word:
        end = next(end for end in range(len(word), 0, -1) if mark + word[:end] in known)
        yield mark + word[:end]
        yield from word_pieces(word[end:], known, "##")


def embedded(data: Path) -> tuple[list[str], np.ndarray]:
    from huggingface_hub import hf_hub_download

    known = json.loads(Path(hf_hub_download(ENCODER, "tokenizer.json", revision=REVISION)).read_bytes())[
        "model"
    ]["vocab"]
    onnxruntime = import_onnxruntime()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(
        hf_hub_download(ENCODER, "onnx/model.onnx", revision=REVISION), options
    )
    words = common_words(data, set(known))
    pieces = [[known[piece] for piece in ("[CLS]", *word_pieces(word, known), "[SEP]")] for word in words]
    vectors = np.zeros((len(words), 384), np.float32)
    for length in set(map(len, pieces)):
        alike = [number for number, ids in enumerate(pieces) if len(ids) == length]
        for batch in np.array_split(alike, len(alike) // 256 + 1):
            ids = np.array([pieces[number] for number in batch])
            inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": 0 * ids}
            vectors[batch] = session.run(None, inputs)[0].mean(axis=1)
    return words, vectors


def reduced(vectors: np.ndarray) -> np.ndarray:
    """The main axes, half whitened, so that no few of them decide every cosine."""
    centred = _unit(vectors) - _unit(vectors).mean(axis=0)
    variances, axes = (each[..., : -WIDTH - 1 : -1] for each in np.linalg.eigh(centred.T @ centred))
    return _unit(centred @ axes / variances**0.25)


def wordnet_pairs(path: Path, relations: Container[str] = _POINTERS) -> Iterator[tuple[str, str]]:
    """Each lemma with the synonyms of its commonest senses, and the words in these relations to it."""
    with tarfile.open(path) as archive:
        files = {Path(each.name).name: file.read() for each in archive if (file := archive.extractfile(each))}
    synsets, senses = {}, []
    for name, letter in _PARTS_OF_SPEECH.items():
        for line in files[f"data.{name}"].decode().splitlines():
            if not line.startswith(" "):
                offset, _, _, size, *rest = line.partition("|")[0].split()
                end = 2 * int(size, 16)
                pointers = [rest[at : at + 4] for at in range(end + 1, end + 1 + 4 * int(rest[end]), 4)]
                synsets[letter, offset] = [word.lower().partition("(")[0] for word in rest[:end:2]], pointers
        for line in files[f"index.{name}"].decode().splitlines():
            if not line.startswith(" "):
                lemma, _, count, *rest = line.split()
                senses += [(lemma, letter, offset) for offset in rest[-int(count) :][:_SENSES]]
    for lemma, letter, offset in senses:
        synonyms, pointers = synsets[letter, offset]
        yield from ((lemma, other) for other in synonyms)
        for symbol, target, part, numbers in pointers:
            source, goal = int(numbers[:2], 16), int(numbers[2:], 16)
            if symbol in relations and (not source or synonyms[source - 1] == lemma):
                yield lemma, synsets[part.replace("s", "a"), target][0][max(goal - 1, 0)]


def retrofitted(words: list[str], vectors: np.ndarray, wordnet: Path) -> np.ndarray:
    """A relative pulls harder the more alike it already is, which leaves out those of a rare sense."""
    stem, rows = get_language("en").stem, {word: row for row, word in enumerate(words)}
    relatives = defaultdict(set)
    for lemma, other in wordnet_pairs(wordnet):
        if lemma in rows and other in rows:
            relatives[stem(lemma)].add(rows[other])
    moved = vectors.copy()
    for row, word in enumerate(words):
        if others := sorted(relatives[stem(word)] - {row}):
            weights = (vectors[others] @ vectors[row]).clip(0)
            moved[row] += PULL * weights @ vectors[others] / max(weights.sum() ** 0.5, 1)
    return _unit(moved)


def write(words: list[str], vectors: np.ndarray, output: str) -> None:
    """Inverse frequencies stay those of `cnn-fast`, whose stop words and punctuation stay too."""
    model = Model.read(find_model("cnn-fast"))
    (old,) = model.featurizer.components[Vocabulary.name]
    assert isinstance(old, Vocabulary)
    hashes = list(dict.fromkeys([*map(word_hash, words), *old.words[:2000].tolist()]))
    known = {word: row for row, word in enumerate(old.words.tolist())}
    places = np.array([known.get(word, -1) for word in hashes])
    vocabulary = Vocabulary(np.array(hashes), old.idf[[*places, -1]], old.widespread[places] & (places >= 0))
    rows = np.zeros((len(vocabulary), vectors.shape[1]), np.int8)
    rows[FIRST_WORD : FIRST_WORD + len(words)] = np.round(127 * vectors)
    components = {each.name: [each] for each in (vocabulary, WordVectors(rows))}
    featurizer = replace(model.featurizer, components=components, seen=FittedGroups())
    replace(model, featurizer=featurizer).write(output)


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


if __name__ == "__main__":
    folder, output = Path(sys.argv[1]), sys.argv[2]
    spellings, embeddings = embedded(folder)
    write(
        spellings, retrofitted(spellings, reduced(embeddings), folder / "lexicons/wordnet-3.0.tar.xz"), output
    )
