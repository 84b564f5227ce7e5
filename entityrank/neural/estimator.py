"""`NeuralReader`, the scikit-learn estimator."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any, Self

from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from entityrank.data.example import Example
from entityrank.data.ranking import Ranking
from entityrank.data.records import as_examples
from entityrank.data.splits import RandomState, seed_from
from entityrank.models import find_model
from entityrank.neural.settings import ReaderSettings, choose_settings, require_torch
from entityrank.ranking.scorer import Scorer, ranking_of


class NeuralReader(Scorer, BaseEstimator):
    """A recurrent reader in torch. One sample is one question.

    Parameters
    ----------
    reader : str, default "stanford-ar"
        The architecture: docs/neural.md lists the cloze readers, such as "as", and the span readers, such as "bidaf".
    preset : "quick", "hour", "gpu", "paper" or "paper-cbt"
        Settings for minutes or an hour on a CPU, or minutes on a GPU; or the published ones.
    settings : dict, optional
        Changes to the preset; docs/neural.md lists them.
    device : "auto", "cpu", "cuda" or "mps"
        Where to train. Ranking runs on the CPU, unless `load` is given a device.
    max_minutes : float, optional
        Stop training after this long.
    checkpoint : path, optional
        Written at every check, and resumed if it exists.
    random_state : int or RandomState, default 0
    n_jobs : int, optional
        The cores to rank with; -1 for all.
    """

    def __init__(
        self,
        *,
        reader: str = ReaderSettings.reader,
        preset: str = "quick",
        settings: Mapping[str, Any] | None = None,
        device: str = "auto",
        max_minutes: float | None = None,
        checkpoint: str | Path | None = None,
        random_state: RandomState = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.reader = reader
        self.preset = preset
        self.settings = settings
        self.device = device
        self.max_minutes = max_minutes
        self.checkpoint = checkpoint
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any = None, *, valid: Any = None) -> Self:
        """Train, and keep the weights of the best check.

        Parameters
        ----------
        X : Examples, dicts or a data frame
        y : list, optional
            An answer, or a list of them, for each question, if `X` does not carry them.
        valid : as `X`, optional
            Questions to stop early on, in place of held-out groups.

        Returns
        -------
        self
        """
        changes = {"seed": seed_from(self.random_state), **(self.settings or {})}
        settings = choose_settings(self.reader, self.preset, changes)
        require_torch()
        from entityrank.neural.training.loop import train_reader

        self.model_ = train_reader(
            as_examples(X, y),
            settings,
            valid=None if valid is None else as_examples(valid),
            device=self.device,
            max_minutes=self.max_minutes,
            checkpoint=Path(self.checkpoint) if self.checkpoint else None,
        )
        return self

    @property
    def curve_(self) -> list[dict[str, Any]]:
        """The learning curve: `minutes`, `cpu_minutes`, `questions`, `loss` and validation `accuracy` by check."""
        return [check._asdict() for check in self.model_.curve]

    def rank_batch(self, examples: Sequence[Example]) -> list[Ranking]:
        check_is_fitted(self)
        # In a batch, the shapes of the other questions change the rounding. Only a GPU gains enough to accept that.
        batches = [[each] for each in examples] if self.model_.device.type == "cpu" else [examples]
        scored = (each for batch in batches for each in self.model_.score(batch))
        return [ranking_of(example.id, *each) for example, each in zip(examples, scored, strict=True)]

    def save(self, path: str | Path) -> None:
        """Write a model file.

        Parameters
        ----------
        path : path
        """
        check_is_fitted(self)
        self.model_.write(path)

    @classmethod
    def load(cls, path: str | Path, *, device: str = "cpu") -> Self:
        """Open what `save` or `entityrank neural train` wrote.

        Parameters
        ----------
        path : path or str
            A model file, or the shipped `cnn-stanford-ar`.
        device : "cpu", "auto", "cuda" or "mps"
            Where to rank.

        Returns
        -------
        NeuralReader
        """
        require_torch()
        from entityrank.neural.model import ReaderModel, choose_device

        model = ReaderModel.read(find_model(path))
        model.network.to(choose_device(device))
        settings = asdict(model.settings)
        reader = cls(reader=settings.pop("reader"), random_state=settings.pop("seed"), settings=settings)
        reader.model_ = model
        return reader
