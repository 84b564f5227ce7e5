"""How much of a `Doc` a user's template can read, told from its code. In any doubt, it may read all."""

import dis
import inspect
import re
from collections.abc import Iterator
from numbers import Number
from types import CodeType, ModuleType
from typing import Any

import numpy as np

from entityrank.features.template import TemplateFunction
from entityrank.features.user_code import FunctionInFile, is_users
from entityrank.text.docs import Reach

# spaCy's names that look past one token, into sentences that may not have been parsed.
_IN_BULK = re.compile(r"root|sents?|(is_)?sent_(start|end)|noun_chunks|get_lca_matrix")
# Those that read the entities, or anything; and Python's ways to reach an attribute without naming it.
_ANYTHING = re.compile(
    r"ents|ent_.*|_|to_(array|json|dict|bytes|disk)|as_doc|copy|count_by|has_annotation|retokenize|"
    r"getattr|eval|exec|vars|dir|globals|format(_map)?|__.*"
)
_BLIND_LIBRARIES = (
    "builtins",
    "collections",
    "entityrank",
    "functools",
    "itertools",
    "math",
    "numpy",
    "re",
    "statistics",
)


def reach_of(template: TemplateFunction | None) -> Reach:
    return _reach(template.function if isinstance(template, FunctionInFile) else template, set())


def _reach(value: Any, met: set[int]) -> Reach:
    if id(value) in met or value is None or isinstance(value, str | bytes | Number | re.Pattern | np.ndarray):
        return Reach.TOKENS
    met.add(id(value))
    if isinstance(value, tuple | list | set | frozenset | dict):
        parts = [*value, *value.values()] if isinstance(value, dict) else value
        return max((_reach(each, met) for each in parts), default=Reach.TOKENS)
    if inspect.isfunction(value) and is_users(value.__code__.co_filename):
        return _reach_of_function(value, met)
    if isinstance(value, ModuleType):
        library = value.__name__
    elif inspect.isfunction(value) or inspect.isbuiltin(value) or inspect.isclass(value):
        library = "" if hasattr(value, "__wrapped__") else value.__module__ or ""
    else:
        library = type(value).__module__ if isinstance(value, np.ufunc) else ""
    return Reach.TOKENS if library.partition(".")[0] in _BLIND_LIBRARIES else Reach.ALL


def _reach_of_function(function: Any, met: set[int]) -> Reach:
    codes = list(_codes(function.__code__))
    names = {name for code in codes for name in code.co_names}
    imports = any(step.opname == "IMPORT_NAME" for code in codes for step in dis.get_instructions(code))
    if imports or any(map(_ANYTHING.fullmatch, names)):
        return Reach.ALL
    used = [
        *(function.__globals__[name] for name in names & function.__globals__.keys()),
        *(cell.cell_contents for cell in function.__closure__ or ()),
        function.__defaults__,
        function.__kwdefaults__,
    ]
    own = Reach.PARSE if any(map(_IN_BULK.fullmatch, names)) else Reach.TOKENS
    return max(own, *(_reach(each, met) for each in used))


def _codes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _codes(constant)
