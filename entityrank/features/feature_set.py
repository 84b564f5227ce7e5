"""A choice of templates, from a name, a TOML file or a Python list."""

import tomllib
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from importlib.resources import files
from pathlib import Path
from typing import Any, NamedTuple, Union

from entityrank.candidates.finders import Finder
from entityrank.errors import InputError
from entityrank.features.registry import COMPONENTS, DEFAULT_STAGE, FINDERS, STAGES, TEMPLATES
from entityrank.features.stage import Stage
from entityrank.features.statistics.component import Component, Need
from entityrank.features.template import Declaration, TemplateFunction, declaration_of
from entityrank.features.user_code import FunctionInFile, code_digest

Features = Union[str, Path, TemplateFunction, "FeatureSet", Sequence[str | Path | TemplateFunction]]

BUILT_IN_SETS = (
    "chen2016",
    "fast",
    "full",
    "full.v2",
    "news",
    "wh",
    "choice",
    "words",
    "classical",
    "books",
    "stories",
    "wh-transformer",
    "zh-wh",
    "fields",
    "anchored",
)
_KEYS = ("extends", "templates", "relative", "shortlist", "stages", "candidates", "mask_names")


class Template(NamedTuple):
    """`function` is None for a user's template that a stored file names and the user has not supplied.

    `code` is the `code_digest` of a user's template, unless it comes from a file of format version 1.
    """

    name: str
    columns: tuple[str, ...]
    function: TemplateFunction | None
    code: str | None = None

    @classmethod
    def of(cls, function: TemplateFunction) -> "Template":
        name = getattr(function, "__name__", type(function).__name__)
        columns = tuple(f"{name}.{column}" for column in declaration_of(function).columns) or (name,)
        return cls(
            name, columns, function, None if TEMPLATES.get(name) is function else code_digest(function)
        )

    @property
    def built_in(self) -> bool:
        return self.function is not None and TEMPLATES.get(self.name) is self.function

    @property
    def named_by(self) -> str | None:
        """The component that names its columns, if the training questions decide what they are."""
        needs = declaration_of(self.function).needs if self.function else ()
        return next((each.name for each in needs if not isinstance(each, str) and each.names_columns), None)


@dataclass(frozen=True)
class FeatureSet:
    """What is done to a question, in order: find `candidates`, run the `stages`, and apply the `templates`.

    Each column in `relative` also gets its rank and its gap among the question's candidates.
    `candidates` names the finder for questions that bring none. Without one, rules find the names.
    With `mask_names`, templates see each name as one marker, as in anonymised text.
    `ablated` names the templates that an ablation left out, which no component may read. It is never stored.
    """

    templates: tuple[Template, ...] = ()
    relative: tuple[str, ...] = ()
    stages: tuple[Stage, ...] = ()
    candidates: str | None = None
    mask_names: bool = False
    ablated: frozenset[str] = frozenset()

    def __post_init__(self) -> None:
        if self.candidates not in (None, *FINDERS):
            raise InputError(f"`candidates` must be one of {', '.join(FINDERS)}, not {self.candidates!r}")
        if not isinstance(self.mask_names, bool):
            raise InputError(f"`mask_names` must be true or false, not {self.mask_names!r}")

    @cached_property
    def own_columns(self) -> list[str]:
        return [column for template in self.templates for column in template.columns]

    @cached_property
    def columns(self) -> list[str]:
        return self.own_columns + [f"{column}.{kind}" for column in self.relative for kind in ("rank", "gap")]

    @cached_property
    def column_templates(self) -> list[str]:
        """The name of the template behind each column."""
        source = {column: template.name for template in self.templates for column in template.columns}
        return [*source.values(), *(source[column] for column in self.relative for _ in range(2))]

    @property
    def declarations(self) -> list[Declaration]:
        return [declaration_of(template.function) for template in self.templates if template.function]

    @property
    def finder(self) -> Finder:
        return FINDERS[self.candidates or "names"]

    @property
    def uses_pipeline(self) -> bool:
        parses = any(declaration.parses for declaration in self.declarations)
        return self.finder.uses_pipeline or parses or any(each.uses_pipeline for each in self.components)

    @property
    def components(self) -> list[type[Component]]:
        """Every component needed, each after those that it needs."""
        users: list[Any] = [self.finder, *self.declarations, *self.stages]
        return _with_their_needs([needed for user in users for needed in user.needs])

    def with_columns_of(self, components: Mapping[str, Sequence[Component]]) -> "FeatureSet":
        """This set with the columns that fitted components name."""
        templates = tuple(
            each._replace(
                columns=tuple(f"{each.name}.{name}" for name in components[each.named_by][0].columns())
            )
            if each.named_by and each.named_by in components
            else each
            for each in self.templates
        )
        return replace(self, templates=templates)._checked(components)

    def _checked(self, components: Collection[str] = ()) -> "FeatureSet":
        unnamed = tuple(f"{t.name}." for t in self.templates if t.named_by and t.named_by not in components)
        if unknown := [
            each for each in self.relative if each not in self.own_columns and not each.startswith(unnamed)
        ]:
            raise InputError(
                f"`relative` names {unknown}, but the columns are: {', '.join(self.own_columns)}"
            )
        if len(set(self.columns)) < len(self.columns):
            repeated = next(column for column in self.columns if self.columns.count(column) > 1)
            raise InputError(f"two templates give the column {repeated!r}; rename one")
        return self

    def without(self, names: Collection[str]) -> "FeatureSet":
        """This set without some templates. A stage goes with the template of its name."""
        templates = tuple(each for each in self.templates if each.name not in names)
        return replace(
            self,
            templates=templates,
            relative=tuple(column for column in self.relative if any(column in t.columns for t in templates)),
            stages=tuple(each for each in self.stages if each.name not in names),
            ablated=self.ablated.union(names),
        )

    def to_record(self) -> dict[str, Any]:
        """It is part of a table's fingerprint, so a key that format version 1 lacks is left out when empty."""
        stages = [{**vars(stage), "by": stage.name} for stage in self.stages]
        return {
            "templates": [
                {"name": t.name, "columns": list(t.columns), "built_in": t.built_in}
                | ({"code": t.code} if t.code else {})
                for t in self.templates
            ],
            "relative": list(self.relative),
            "shortlist": stages[0] if stages else None,
            "candidates": self.candidates,
            "mask_names": self.mask_names,
            **({"stages": stages[1:]} if stages[1:] else {}),
        }

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> "FeatureSet":
        templates = tuple(
            Template(
                entry["name"],
                tuple(entry["columns"]),
                TEMPLATES[entry["name"]] if entry["built_in"] else None,
                entry.get("code"),
            )
            for entry in record["templates"]
        )
        stages = tuple(_stage(each) for each in (record["shortlist"], *record.get("stages", ())) if each)
        return cls(templates, tuple(record["relative"]), stages, record["candidates"], record["mask_names"])

    def supplied_with(self, features: Features | None, owner: object) -> "FeatureSet":
        """This set with the user's templates taken from `features`. A stored file never names code to run."""
        offered = {} if features is None else {t.name: t for t in load_feature_set(features).templates}
        templates = []
        for template in self.templates:
            own = template if template.function else offered.get(template.name)
            if own is None:
                raise InputError(
                    f"{owner} uses the template {template.name!r}, which is not built in; "
                    "supply it with --features FILE.toml (in Python, features=...)"
                )
            if own.columns != template.columns:
                raise InputError(
                    f"{owner} was made with the columns {list(template.columns)}, "
                    f"but the template supplied gives {list(own.columns)}"
                )
            # A digest of an earlier format version has another scheme, and cannot be checked.
            if own.code != template.code and _scheme(own.code) == _scheme(template.code):
                raise InputError(
                    f"the code of the template {template.name!r} has changed since {owner} was made, so its columns "
                    "may mean something else; supply the old code, or extract and train again"
                )
            templates.append(own._replace(code=template.code))
        return replace(self, templates=tuple(templates))


def load_feature_set(features: Features) -> FeatureSet:
    """A set's name, a TOML file, or a list of those, of templates' names and of functions."""
    feature_set = _combine(features if isinstance(features, list | tuple) else [features], Path(), ())
    if not feature_set.templates:
        raise InputError(f"the feature set {features!r} has no templates")
    return feature_set._checked()


def _combine(entries: Sequence[Any], folder: Path, reading: tuple[Path, ...]) -> FeatureSet:
    parts = [_resolve(entry, folder, reading) for entry in entries]
    return FeatureSet(
        tuple(dict.fromkeys(template for part in parts for template in part.templates)),
        tuple(dict.fromkeys(column for part in parts for column in part.relative)),
        next((part.stages for part in reversed(parts) if part.stages), ()),
        next((part.candidates for part in reversed(parts) if part.candidates), None),
        any(part.mask_names for part in parts),
        frozenset(name for part in parts for name in part.ablated),
    )


def _resolve(entry: Any, folder: Path, reading: tuple[Path, ...]) -> FeatureSet:
    if isinstance(entry, FeatureSet):
        return entry
    if callable(entry):
        return FeatureSet((Template.of(entry),))
    name = str(entry)
    if name in TEMPLATES:
        return FeatureSet((Template.of(TEMPLATES[name]),))
    if name in BUILT_IN_SETS:
        return _read_toml(Path(str(files("entityrank.feature_sets") / f"{name}.toml")), reading)
    if name.lower().endswith(".toml"):
        return _read_toml(folder / name, reading)
    file, found, function = name.partition(".py:")
    if found:
        return FeatureSet((Template.of(FunctionInFile.find(folder / f"{file}.py", function)),))
    raise InputError(
        f"{name!r} is not a feature set ({', '.join(BUILT_IN_SETS)}, or FILE.toml) "
        f"or a template ({', '.join(TEMPLATES)}, or FILE.py:FUNCTION)"
    )


def _read_toml(path: Path, reading: tuple[Path, ...]) -> FeatureSet:
    if path.resolve() in reading:
        raise InputError("it extends itself")
    try:
        settings = tomllib.loads(path.read_text("utf-8-sig"))
        if unknown := settings.keys() - set(_KEYS):
            raise InputError(f"unknown keys {sorted(unknown)}; the keys are {', '.join(_KEYS)}")
        extends, templates, relative = (_names(settings, key) for key in _KEYS[:3])
        base = _combine([*extends, *templates], path.parent, (*reading, path.resolve()))
        first = (_stage(settings["shortlist"]),) if "shortlist" in settings else base.stages[:1]
        later = tuple(map(_stage, settings["stages"])) if "stages" in settings else base.stages[1:]
        relative = list(dict.fromkeys([*base.relative, *relative]))
        return FeatureSet(
            base.templates,
            tuple(relative),
            first + later,
            settings.get("candidates", base.candidates),
            settings.get("mask_names", base.mask_names),
        )
    except (OSError, ValueError, TypeError) as error:
        raise InputError(f"{path}: {getattr(error, 'strerror', None) or error}") from error


def _scheme(digest: str | None) -> str | None:
    return digest and digest.partition(":")[0]


def _names(settings: Mapping[str, Any], key: str) -> list[str]:
    names = settings.get(key, [])
    names = names if isinstance(names, list) else [names]
    if not all(isinstance(name, str) for name in names):
        raise InputError(f"`{key}` must be a list of names in quotes")
    return names


def _stage(settings: Mapping[str, Any]) -> Stage:
    settings = dict(settings)
    if (name := settings.pop("by", DEFAULT_STAGE)) not in STAGES:
        raise InputError(f"a stage is run by {' or '.join(STAGES)}, not {name!r}; or upgrade entityrank")
    return STAGES[name](**settings)


def _with_their_needs(needs: Sequence[Need]) -> list[type[Component]]:
    needed = (COMPONENTS[each] if isinstance(each, str) else each for each in needs)
    return list(dict.fromkeys(each for one in needed for each in (*_with_their_needs(one.needs), one)))
