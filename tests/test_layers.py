"""Imports point one way, and generic code names no network."""

import re
from pathlib import Path

import entityrank

PACKAGE = Path(entityrank.__file__).parent
# Each may import only those before it.
LAYERS = (
    *("errors", "_runtime", "models", "documents", "data", "text", "candidates", "features", "first_stage"),
    *("synthetic", "ranking", "neural", "report", "analysis", "qa", "cli", "__init__", "__main__"),
)


def test_imports_point_one_way():
    upward = [
        f"{file.relative_to(PACKAGE)} imports {imported}"
        for file in PACKAGE.rglob("*.py")
        for imported in re.findall(r"^\s*(?:from|import) entityrank\.(\w+)", file.read_text(), re.MULTILINE)
        if LAYERS.index(imported) > LAYERS.index(file.relative_to(PACKAGE).parts[0].removesuffix(".py"))
    ]
    assert upward == []


def test_only_the_registry_names_a_network():
    files = [*(PACKAGE / "features").glob("*.py"), *(PACKAGE / "ranking").glob("*.py")]
    naming = [file.name for file in files if re.search(r"first_stage\.(mention|phrase)", file.read_text())]
    assert naming == ["registry.py"]
