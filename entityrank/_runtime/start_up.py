"""Savings for a process of our own: a command, or a worker."""

import atexit
import gc
import sys
from importlib import import_module
from importlib.metadata import entry_points
from importlib.util import find_spec


def collect_rarely() -> None:
    gc.set_threshold(100_000)  # libraries and models are millions of objects, and none is garbage
    atexit.register(gc.freeze)  # or they are all searched once more on the way out


def import_thinc_without_torch() -> None:
    """spaCy's thinc spends seconds on torch wherever it is installed. A user's program or a plug-in may want that."""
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
