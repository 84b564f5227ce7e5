"""LightGBM's scores without LightGBM, whose import takes far longer than one question's rows do."""

import re
from typing import NamedTuple

import numpy as np

from entityrank.ranking.scorer import Scores
from entityrank.text.arrays import Floats

# Any split but `value <= threshold` with NaN as 0; leaves that are models; a forest's mean; or a link function.
_UNUSUAL = re.compile(
    r"^(decision_type=.*[013-9]|is_linear=1|average_output|objective=(?!lambdarank$))", re.M
)


class PlainTree(NamedTuple):
    """The fields have LightGBM's names. A negative child `c` is leaf number `~c`."""

    split_feature: list[int]
    threshold: list[float]
    left_child: list[int]
    right_child: list[int]
    leaf_value: list[float]

    def value(self, row: list[float]) -> float:
        columns, thresholds, left, right, leaves = self
        node = 0 if columns else ~0
        while node >= 0:
            node = left[node] if row[columns[node]] <= thresholds[node] else right[node]
        return leaves[~node]


def usual_trees(stored: str) -> list[PlainTree] | None:
    """The trees in LightGBM's text form, unless some setting made them unusual."""
    if _UNUSUAL.search(stored):
        return None
    fields = (
        [list(map(number, line.split())) for line in re.findall(f"\n{name}=(.*)", stored)]
        for name, number in zip(PlainTree._fields, (int, float, int, int, float), strict=True)
    )
    return list(map(PlainTree._make, zip(*fields, strict=True)))


def walk(trees: list[PlainTree], matrix: Floats) -> Scores:
    rows = np.where(np.isnan(matrix), 0, matrix).tolist()
    return np.array([[tree.value(row) for tree in trees] for row in rows]).cumsum(axis=1)[:, -1]
