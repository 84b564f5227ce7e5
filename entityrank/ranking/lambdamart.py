"""LambdaMART, by LightGBM."""

from collections.abc import Mapping
from difflib import get_close_matches
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from entityrank._runtime.archive import Members
from entityrank._runtime.jit import is_compiled
from entityrank._runtime.progress import bar
from entityrank.errors import InputError
from entityrank.features.rows import LabelledRows
from entityrank.ranking.plain_trees import PlainTree, usual_trees, walk
from entityrank.ranking.scorer import Scores
from entityrank.ranking.settings import Settings
from entityrank.text.arrays import Floats

if TYPE_CHECKING:
    import lightgbm

_END = "end of trees\n"
_PATIENCE = 100
_TREES_WITHOUT_VALIDATION = 300


class Trees:
    """`stored` is LightGBM's text form of them."""

    def __init__(self, stored: str) -> None:
        if not (stored.startswith("tree\n") and stored.endswith(_END)):
            raise ValueError("the trees are not whole")
        self.stored = stored

    @cached_property
    def _booster(self) -> "lightgbm.Booster":
        import lightgbm

        try:
            return lightgbm.Booster(model_str=self.stored)
        except lightgbm.basic.LightGBMError as error:
            raise InputError(f"LightGBM cannot read the model's trees ({error}); make it anew") from error

    @cached_property
    def _usual(self) -> list[PlainTree] | None:
        return usual_trees(self.stored)

    def __reduce__(self) -> tuple[type, tuple[str]]:
        return Trees, (self.stored,)

    @classmethod
    def fit(cls, training: LabelledRows, validation: LabelledRows, settings: Settings) -> Self:
        import lightgbm

        stops_early = len(validation.sizes) > 0
        parameters = _parameters(settings, len(training.labels), stops_early)
        trees, patience = parameters.pop("num_iterations"), parameters.pop("early_stopping_round")
        data = _dataset(training)
        checks = [_dataset(validation, data)] if stops_early else []
        with bar("Growing trees", trees) as advance:
            callbacks: list[Any] = [lambda _: advance(1)]
            callbacks += [lightgbm.early_stopping(patience, verbose=False)] if checks and patience > 0 else []
            try:
                booster = lightgbm.train(parameters, data, trees, checks, callbacks=callbacks)
            except lightgbm.basic.LightGBMError as error:
                raise InputError(f"LightGBM cannot train with these settings: {error}") from error
        if not booster.feature_importance().any():
            raise InputError(
                f"LightGBM found no split in {len(training.sizes)} training question(s), so the model would give "
                "every candidate one score; train on more questions, or use the linear learner"
            )
        # What follows the trees names the thread count, and would make equal models differ.
        text, end, _ = booster.model_to_string().partition(_END)
        return cls(text + end)

    def score(self, matrix: Floats) -> Scores:
        if not is_compiled() and self._usual:
            return walk(self._usual, matrix)
        return np.asarray(self._booster.predict(matrix, num_threads=1))

    def contributions(self, matrix: Floats) -> Scores:
        """By SHAP."""
        return np.asarray(self._booster.predict(matrix, pred_contrib=True, num_threads=1))

    def importances(self) -> Scores:
        return self._booster.feature_importance("gain")

    def members(self) -> dict[str, Any]:
        return {"trees.txt": self.stored}

    @classmethod
    def from_members(cls, members: Members) -> Self:
        return cls(members["trees.txt"])


def by_main_names(parameters: Mapping[str, Any]) -> dict[str, Any]:
    """LightGBM prefers a main name to an alias, so under an alias a user's value would lose to our default.

    >>> by_main_names({"eta": 0.1, "max_bin": 15, "max_depth": None})
    {'learning_rate': 0.1, 'max_bin': 15}
    """
    import lightgbm

    aliases = lightgbm.basic._ConfigAliases._get_all_param_aliases()  # LightGBM has no public list
    main_name = {alias: name for name, spellings in aliases.items() for alias in spellings}
    found: dict[str, Any] = {}
    for name, value in parameters.items():
        if name not in main_name:
            hints = [f"did you mean {close!r}?" for close in get_close_matches(str(name), main_name)]
            hint = hints[0] if hints else "see LightGBM's list of parameters"
            raise InputError(f"lightgbm_params has {name!r}, which LightGBM does not know; {hint}")
        if value is not None and found.setdefault(main_name[name], value) != value:
            raise InputError(
                f"lightgbm_params sets {main_name[name]} twice, once as {name!r}; keep one of its names"
            )
    return found


def _parameters(settings: Settings, rows: int, stops_early: bool) -> dict[str, Any]:
    given = by_main_names(settings.lightgbm_params)
    if given.get("bagging_fraction", 1) != 1:
        given.setdefault("bagging_freq", 1)  # or LightGBM would ignore it
    return {
        "objective": "lambdarank",
        "metric": "map",  # with one right answer, the reciprocal rank: steadier than accuracy
        "eval_at": [10],
        "num_iterations": settings.trees if stops_early else min(settings.trees, _TREES_WITHOUT_VALIDATION),
        "early_stopping_round": _PATIENCE,
        "num_leaves": settings.leaves,
        "learning_rate": settings.learning_rate,
        "min_data_in_leaf": int(np.clip(rows // 2000, 20, 200)),
        "feature_fraction": 0.4,
        "max_bin": 63,
        "seed": settings.seed,
        "num_threads": settings.jobs,
        "deterministic": True,
        "force_col_wise": not given.get("force_row_wise"),
        "verbosity": -1,
        **given,
    }


def _dataset(questions: LabelledRows, reference: "lightgbm.Dataset | None" = None) -> "lightgbm.Dataset":
    import lightgbm

    return lightgbm.Dataset(
        questions.matrix, questions.labels, reference, questions.row_weights, questions.sizes
    )
