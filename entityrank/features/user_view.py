"""The `Case` that a user's template sees, whose hashed fields can be compared with the text that they stand for."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from entityrank._runtime.hashes import word_hash
from entityrank.candidates.case import Case
from entityrank.text.arrays import Arcs
from entityrank.text.docs import Reach
from entityrank.text.parser import label_number
from entityrank.text.tokens import tokenize_phrase

_HASHES: dict[str, Callable[[str], int]] = {
    "label": label_number,
    "tag": label_number,
    "word": word_hash,
    "stem": word_hash,
    "form": lambda text: int(tokenize_phrase(text, True, "en")["form"].sum()),
}


class _Hashes(np.ndarray):
    """Integers that take `== "nsubj"`, `!=` and `np.isin` to mean the hash of that text."""

    hash_of: Any

    def __array_finalize__(self, source: Any) -> None:
        self.hash_of = getattr(source, "hash_of", None)

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **options: Any) -> Any:
        return getattr(ufunc, method)(*self._plain(inputs), **self._plain(options))

    def __array_function__(self, function: Any, types: Any, inputs: Any, options: Any) -> Any:
        if function is np.isin:
            return function(*self._plain(inputs), **self._plain(options))
        return super().__array_function__(function, types, inputs, options)

    def __contains__(self, value: Any) -> bool:
        return bool(np.any(self == value))

    def _plain(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {
                name: self._plain(each) if name in ("out", "where", "test_elements") else each
                for name, each in value.items()
            }
        if isinstance(value, tuple | list):
            return tuple(map(self._plain, value))
        return (
            self.hash_of(value)
            if isinstance(value, str)
            else np.asarray(value)
            if isinstance(value, _Hashes)
            else value
        )


class _Records(np.ndarray):
    def __getitem__(self, key: Any) -> Any:
        if not isinstance(key, str):
            return super().__getitem__(key)
        field = np.asarray(self)[key]
        if key in _HASHES:
            hashes = field.view(_Hashes)
            hashes.hash_of = _HASHES[key]
            return hashes
        return field


class UserCase(Case):
    """Built-in templates get plain arrays, which are quicker."""

    def __init__(self, case: Case, reach: Reach = Reach.ALL) -> None:
        vars(self).update(
            vars(case), _reach=reach, tokens=case.tokens.view(_Records), asked=case.asked.view(_Records)
        )

    def question_arcs(self) -> Arcs:
        return super().question_arcs().view(_Records)

    def passage_arcs(self, sentences: Iterable[int]) -> Arcs:
        return super().passage_arcs(sentences).view(_Records)
