"""A reader's settings, the presets that fill them in, and the check that torch is installed."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from importlib.util import find_spec
from math import inf
from typing import Any

import numpy as np

from entityrank._runtime.progress import log
from entityrank.errors import InputError

SPAN_READERS = ("match-lstm", "bidaf", "dcn", "r-net")
READERS = (
    *("stanford-ar", "attentive", "as", "cas", "ga", "aoa"),
    *("deep-lstm", "impatient", "memnn", "iterative", "epireader"),
    *SPAN_READERS,
)

_CHOICES = {
    "reader": READERS,
    "merge": ("sum", "mean", "max"),
    "normalisation": ("softmax", "total"),
    "cell": ("lstm", "gru"),
    "initialisation": ("matched", "normal", "orthogonal", "overlap"),
    "optimizer": ("adam", "sgd"),
}
_FRACTIONS = ("dropout", "averaging", "validation_fraction", "margin")
_MAY_BE_ZERO = ("halve_from_epoch", "seed", "excerpt_epochs")


@dataclass(frozen=True)
class ReaderSettings:
    """docs/neural.md describes each. A file that is older than a setting gets its default, so none may change."""

    reader: str = "stanford-ar"
    merge: str = "mean"
    cell: str = "lstm"
    hidden_size: int = 64
    embedding_size: int = 64
    embeddings: str = "random"
    vocabulary_size: int = 20_000
    unknown_words: int = 500
    number_names: bool = True
    initialisation: str = "matched"
    dropout: float = 0.0
    optimizer: str = "adam"
    learning_rate: float = 0.003
    halve_from_epoch: int = 0
    batch_size: int = 32
    clip: float = 10.0
    averaging: float = 0.998
    mixed_precision: bool = True
    epochs: int = 30
    check_every: int = 25_000
    patience: int = 10
    validation_fraction: float = 0.05
    seed: int = 0
    normalisation: str = "total"
    tune_embeddings: bool = True
    word_in_question: bool = False
    question_first: bool = False
    window: int = 11
    self_supervision: bool = True
    steps: int = 3
    margin: float = 0.0
    pool_size: int = 2
    whiten_embeddings: bool = False
    word_shapes: bool = False
    guided_attention: bool = False
    excerpt_epochs: int = 0
    excerpt_sentences: int = 3

    def __post_init__(self) -> None:
        for field in fields(self):
            if expected := _unmet(field.name, type(field.default), getattr(self, field.name)):
                raise InputError(f"{field.name} must be {expected}, not {getattr(self, field.name)!r}")
        is_stanford = self.reader == "stanford-ar"
        if self.initialisation == "overlap" and not (
            is_stanford and self.cell == "lstm" and min(self.hidden_size, self.embedding_size) > 2
        ):
            raise InputError(
                "the initialisation overlap is for stanford-ar, with lstm cells and sizes above 2"
            )
        if self.guided_attention and not is_stanford:
            raise InputError(f"guided_attention is for stanford-ar, not {self.reader}")
        if self.excerpt_epochs and self.reader in SPAN_READERS:
            raise InputError(f"excerpt_epochs is for readers that choose among candidates, not {self.reader}")


def _unmet(name: str, kind: type, value: Any) -> str | None:
    """What a setting should have been, or None if it is."""
    if name in _CHOICES:
        return None if value in _CHOICES[name] else f"one of {', '.join(_CHOICES[name])}"
    if kind is str:
        return None if isinstance(value, str) else "text"
    if kind is bool:
        return None if isinstance(value, bool) else "true or false"
    if name == "window":
        return None if type(value) is int and value > 0 and value % 2 else "an odd number of words"
    if kind is int:
        least = 0 if name in _MAY_BE_ZERO else 1
        return None if type(value) is int and value >= least else f"a whole number, {least} or more"
    is_number = isinstance(value, int | float)
    if name in _FRACTIONS:
        return None if is_number and 0 <= value < 1 else "at least 0 and below 1"
    return None if is_number and 0 < value < inf else "a number above 0"


Preset = dict[str, dict[str, Any]]  # for each reader, the changes to the defaults

_QUICK_SPANS = {"word_in_question": True, "hidden_size": 32, "vocabulary_size": 5_000, "unknown_words": 1}
_QUICK: Preset = {
    "memnn": {"embedding_size": 256, "vocabulary_size": 10_000, "unknown_words": 2_000, "batch_size": 64},
    **{reader: {**_QUICK_SPANS, "learning_rate": 0.005, "steps": 2} for reader in SPAN_READERS},
}

_EVERY_HOUR = {"embeddings": "spacy", "whiten_embeddings": True, "unknown_words": 2_000, "dropout": 0.2}
_HOUR_ON_CBT = {
    **_EVERY_HOUR,
    **{"hidden_size": 96, "embedding_size": 96, "vocabulary_size": 15_000, "word_shapes": True},
    **{"halve_from_epoch": 2, "epochs": 2, "check_every": 40_000},
}
_HOUR: Preset = {
    **{reader: _HOUR_ON_CBT for reader in READERS if reader not in SPAN_READERS},
    **{reader: {**_QUICK[reader], "embeddings": "spacy"} for reader in SPAN_READERS},
    "stanford-ar": {
        **_EVERY_HOUR,
        **{"hidden_size": 128, "embedding_size": 128, "vocabulary_size": 30_000, "batch_size": 128},
        **{"initialisation": "overlap", "guided_attention": True, "excerpt_epochs": 5},
        **{"halve_from_epoch": 4, "epochs": 6, "check_every": 130_000},
    },
}

_EVERY_GPU = {
    **{"hidden_size": 128, "embedding_size": 128, "vocabulary_size": 50_000, "dropout": 0.2},
    **{"batch_size": 512, "learning_rate": 0.002, "averaging": 0.995, "check_every": 250_000, "epochs": 100},
}
_GPU: Preset = {
    **dict.fromkeys(READERS, _EVERY_GPU),
    # These keep states for each question, where the others have them for each passage.
    **{reader: {**_EVERY_GPU, "batch_size": 256} for reader in ("ga", "deep-lstm", "impatient", "epireader")},
    "memnn": {**_EVERY_GPU, "embedding_size": 256},
    **{reader: {**_EVERY_GPU, "word_in_question": True, "batch_size": 128} for reader in SPAN_READERS},
    "r-net": {**_EVERY_GPU, "word_in_question": True, "batch_size": 64, "hidden_size": 64},
}

_EVERY_PAPER = {"averaging": 0.0, "vocabulary_size": 50_000, "check_every": 100_000}
_STANFORD = {
    **_EVERY_PAPER,
    **{"hidden_size": 128, "embedding_size": 100, "unknown_words": 1, "initialisation": "normal"},
    **{"optimizer": "sgd", "learning_rate": 0.1, "dropout": 0.2},
}
_ATTENTION_SUM = {
    **_EVERY_PAPER,
    **{"cell": "gru", "hidden_size": 384, "embedding_size": 128, "vocabulary_size": 150_000},
    **{"number_names": False, "initialisation": "orthogonal", "learning_rate": 0.001},
}
_ATTENTION_OVER_ATTENTION = {**_ATTENTION_SUM, "hidden_size": 256, "embedding_size": 384, "dropout": 0.1}
_HERMANN = {**_STANFORD, "hidden_size": 256, "optimizer": "adam", "learning_rate": 0.001}
_SQUAD = {
    **_EVERY_PAPER,
    **{"embedding_size": 300, "tune_embeddings": False, "unknown_words": 1},
    **{"learning_rate": 0.001, "dropout": 0.2},
}
_PAPER: Preset = {
    "stanford-ar": _STANFORD,
    "attentive": _HERMANN,
    "as": _ATTENTION_SUM,
    "cas": _ATTENTION_OVER_ATTENTION,
    "aoa": _ATTENTION_OVER_ATTENTION,
    "ga": {
        **_ATTENTION_SUM,
        **{"hidden_size": 256, "embedding_size": 100, "dropout": 0.2},
        **{"learning_rate": 0.0005, "halve_from_epoch": 3},
    },
    "deep-lstm": {**_HERMANN, "question_first": True},
    "impatient": _HERMANN,
    "memnn": {**_EVERY_PAPER, "window": 5, "embedding_size": 300},
    "iterative": {**_ATTENTION_SUM, "hidden_size": 128, "embedding_size": 384, "dropout": 0.2, "steps": 8},
    "epireader": {**_ATTENTION_SUM, "hidden_size": 256, "embedding_size": 384, "margin": 0.04},
    "match-lstm": {**_SQUAD, "hidden_size": 150},
    "bidaf": {**_SQUAD, "hidden_size": 100, "embedding_size": 100, "batch_size": 60, "averaging": 0.999},
    "dcn": {**_SQUAD, "hidden_size": 200, "steps": 4, "pool_size": 16},
    "r-net": {**_SQUAD, "hidden_size": 75, "cell": "gru"},
}
_GA_ON_CBT = {"hidden_size": 128, "dropout": 0.4, "tune_embeddings": False, "word_in_question": True}
_USED_GLOVE = ("stanford-ar", "ga", *SPAN_READERS)

PRESETS = {
    "quick": _QUICK,
    "hour": _HOUR,
    "paper": _PAPER,
    "gpu": _GPU,
    "paper-cbt": {**_PAPER, "ga": _PAPER["ga"] | _GA_ON_CBT},
}


def choose_settings(reader: str, preset: str, changes: Mapping[str, Any]) -> ReaderSettings:
    """A preset's settings for a reader, with `changes` on top. A change to None is no change.

    >>> chosen = choose_settings("stanford-ar", "paper", {"cell": "gru", "dropout": None})
    >>> chosen.cell, chosen.hidden_size, chosen.dropout
    ('gru', 128, 0.2)
    """
    if preset not in PRESETS:
        raise InputError(f"{preset!r} is not a preset; choose from {', '.join(PRESETS)}")
    names = [field.name for field in fields(ReaderSettings) if field.name != "reader"]
    if unknown := [name for name in changes if name not in names]:
        raise InputError(f"{unknown[0]!r} is not a setting; choose from {', '.join(names)}")
    given = {
        name: value.item() if isinstance(value, np.generic) else value  # as a grid search gives them
        for name, value in changes.items()
        if value is not None
    }
    chosen = PRESETS[preset].get(reader, {}) | given
    if chosen.get("merge") == "sum":
        chosen.setdefault("normalisation", "softmax")
    settings = ReaderSettings(reader=reader, **chosen)
    if preset.startswith("paper") and reader in _USED_GLOVE and "embeddings" not in given:
        log.warning(
            "The authors of %s started from GloVe's vectors, and this run starts from random ones; "
            "give them with --embeddings FILE",
            reader,
        )
    if reader == "cas" and settings.normalisation == "softmax" and settings.merge != "sum":
        log.warning(
            "A softmax leaves the %s of attentions nearly flat, so cas will rank much as frequency does; "
            "set merge=sum or normalisation=total",
            settings.merge,
        )
    return settings


def require_torch() -> None:
    if missing := [name for name in ("torch", "safetensors") if find_spec(name) is None]:
        raise InputError(
            f"neural readers need {' and '.join(missing)}; install the extra: pip install 'entityrank[neural]'"
        )
