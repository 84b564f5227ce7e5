"""A reader's settings, and the presets that fill them in."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from math import inf
from typing import Any

import numpy as np

from entityrank.errors import InputError

READERS = ("stanford-ar", "attentive", "as", "cas", "ga", "aoa")
PRESETS = ("quick", "paper")

_CHOICES = {
    "reader": READERS,
    "merge": ("sum", "mean", "max"),
    "cell": ("lstm", "gru"),
    "initialisation": ("matched", "normal", "orthogonal"),
    "optimizer": ("adam", "sgd"),
}
_FRACTIONS = ("dropout", "averaging", "validation_fraction")
_MAY_BE_ZERO = ("halve_from_epoch", "seed")


@dataclass(frozen=True)
class Settings:
    """The defaults are the preset `quick`, which is sized for minutes on a CPU. docs/neural.md describes each."""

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

    def __post_init__(self) -> None:
        for field in fields(self):
            if expected := _unmet(field.name, type(field.default), getattr(self, field.name)):
                raise InputError(f"{field.name} must be {expected}, not {getattr(self, field.name)!r}")


def _unmet(name: str, kind: type, value: Any) -> str | None:
    """What a setting should have been, or None if it is."""
    if name in _CHOICES:
        return None if value in _CHOICES[name] else f"one of {', '.join(_CHOICES[name])}"
    if kind is str:
        return None if isinstance(value, str) else "text"
    if kind is bool:
        return None if isinstance(value, bool) else "true or false"
    if kind is int:
        least = 0 if name in _MAY_BE_ZERO else 1
        return None if type(value) is int and value >= least else f"a whole number, {least} or more"
    is_number = isinstance(value, int | float)
    if name in _FRACTIONS:
        return None if is_number and 0 <= value < 1 else "at least 0 and below 1"
    return None if is_number and 0 < value < inf else "a number above 0"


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
_PAPER: dict[str, dict[str, Any]] = {
    "stanford-ar": _STANFORD,
    "attentive": {**_STANFORD, "hidden_size": 256, "optimizer": "adam", "learning_rate": 0.001},
    "as": _ATTENTION_SUM,
    "cas": _ATTENTION_OVER_ATTENTION,
    "aoa": _ATTENTION_OVER_ATTENTION,
    "ga": {
        **_ATTENTION_SUM,
        **{"hidden_size": 256, "embedding_size": 100, "dropout": 0.2},
        **{"learning_rate": 0.0005, "halve_from_epoch": 3},
    },
}


def choose_settings(reader: str, preset: str, changes: Mapping[str, Any]) -> Settings:
    """A preset's settings for a reader, with `changes` on top. A change to None is no change.

    >>> chosen = choose_settings("stanford-ar", "paper", {"cell": "gru", "dropout": None})
    >>> chosen.cell, chosen.hidden_size, chosen.dropout
    ('gru', 128, 0.2)
    """
    if preset not in PRESETS:
        raise InputError(f"{preset!r} is not a preset; choose {' or '.join(PRESETS)}")
    names = [field.name for field in fields(Settings) if field.name != "reader"]
    if unknown := [name for name in changes if name not in names]:
        raise InputError(f"{unknown[0]!r} is not a setting; choose from {', '.join(names)}")
    given = {
        name: value.item() if isinstance(value, np.generic) else value  # as a grid search gives them
        for name, value in changes.items()
        if value is not None
    }
    return Settings(reader=reader, **(_PAPER.get(reader, {}) if preset == "paper" else {}) | given)
