"""spaCy's thinc imports torch wherever it is installed, which costs seconds, although few pipelines use it."""

import sys
from importlib import import_module
from importlib.metadata import entry_points
from importlib.util import find_spec


def import_thinc_without_torch() -> None:
    """Only for a process of our own: a user's program, or a plug-in of spaCy, may want thinc's torch layers."""
    if "thinc" in sys.modules or "torch" in sys.modules or not find_spec("torch") or _has_plug_in():
        return
    sys.modules["torch"] = None  # type: ignore[assignment]  # Python's way to make an import fail
    try:
        import_module("thinc.compat")
    finally:
        del sys.modules["torch"]


def _has_plug_in() -> bool:
    points = (*entry_points(group="spacy_factories"), *entry_points(group="spacy_architectures"))
    return any(not point.module.startswith(("spacy.", "spacy_legacy.")) for point in points)
