"""Imports point one way, generic code names no network, and a class's name says which it is."""

import ast
import re
import subprocess
import sys
from collections import Counter
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

import entityrank
from entityrank.features.registry import COMPONENTS, FINDERS, STAGES, TEMPLATES

PACKAGE = Path(entityrank.__file__).parent
TREES = {
    ".".join(file.relative_to(PACKAGE).with_suffix("").parts).removesuffix(".__init__"): ast.parse(
        file.read_bytes()
    )
    for file in PACKAGE.rglob("*.py")
}
# Each may import only those before it.
LAYERS = (
    *("errors", "_runtime", "models", "documents", "data", "text", "candidates", "features", "first_stage"),
    *("synthetic", "ranking", "neural", "report", "analysis", "qa", "cli", "__init__", "__main__"),
)


def imported_by(module):
    """The package's modules that it imports, within functions too."""
    names = []
    for node in ast.walk(TREES[module]):
        if isinstance(node, ast.Import):
            names += [each.name for each in node.names]
        elif isinstance(node, ast.ImportFrom):
            names += [f"{node.module}.{each.name}" for each in node.names]
    own = [name.removeprefix("entityrank.") for name in names if name.startswith("entityrank.")]
    return {name if name in TREES else name.rpartition(".")[0] for name in own} & TREES.keys()


def test_imports_point_one_way():
    def layer(module):
        return LAYERS.index(module.partition(".")[0])

    assert [
        (each, other) for each in TREES for other in imported_by(each) if layer(other) > layer(each)
    ] == []


def test_no_files_import_each_other_in_a_circle():
    TopologicalSorter({module: imported_by(module) for module in TREES}).prepare()  # raises CycleError


def test_only_the_registry_names_a_network():
    files = [*(PACKAGE / "features").rglob("*.py"), *(PACKAGE / "ranking").glob("*.py")]
    naming = [file.name for file in files if re.search(r"first_stage\.(mention|phrase)", file.read_text())]
    assert naming == ["registry.py"]


def test_the_registry_gives_each_thing_its_own_name_and_finds_it_in_its_folder():
    assert {
        name
        for name, finder in FINDERS.items()
        if not getattr(finder.find, "func", finder.find).__module__.startswith("entityrank.candidates.")
    } == set()
    for name, function in TEMPLATES.items():
        assert function.__name__ == name and function.__module__.startswith("entityrank.features.")
    for name, kind in [*COMPONENTS.items(), *STAGES.items()]:
        assert kind.name == name


def test_no_two_classes_share_a_name():
    names = Counter(
        node.name for tree in TREES.values() for node in tree.body if isinstance(node, ast.ClassDef)
    )
    assert [name for name, count in names.items() if count > 1] == []


@pytest.mark.slow
def test_a_model_loads_no_other_models_features():
    program = "import sys, entityrank; entityrank.load_scorer('wh'); print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, check=True
    ).stdout
    assert "entityrank.features.wh" in loaded
    assert not re.findall(r"entityrank\.(?:features\.(?:cloze|zh)|first_stage\.mention)\S*", loaded)
