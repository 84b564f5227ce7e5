"""spaCy imports torch wherever it is installed, which costs seconds, although few pipelines use it."""

import sys
from importlib.metadata import entry_points
from typing import Any


def spare_torch() -> None:
    """Only for a process of our own: a user's program may want thinc's torch layers."""
    if "thinc" not in sys.modules and _Refusal not in sys.meta_path:
        sys.meta_path.insert(0, _Refusal)


class _Refusal:
    """Torch seems to be missing while thinc looks for it, unless a plug-in such as spacy-transformers may need it."""

    @staticmethod
    def find_spec(name: str, *_: Any) -> None:
        thinc = sys.modules.get("thinc.compat")
        if name == "torch" and thinc and not hasattr(thinc, "has_torch") and not _has_plug_in():
            raise ModuleNotFoundError(name=name)


def _has_plug_in() -> bool:
    points = (*entry_points(group="spacy_factories"), *entry_points(group="spacy_architectures"))
    return any(not point.module.startswith(("spacy.", "spacy_legacy.")) for point in points)
