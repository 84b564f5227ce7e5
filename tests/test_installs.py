"""An install works from a new environment, outside the checkout, with only the declared dependencies.

ENTITYRANK_INSTALLS names the kinds to try. Each takes minutes, so only the wheel is tried by default.
"""

import configparser
import json
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[1]


def run(*command, **options):
    finished = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False, **options)
    assert finished.returncode == 0, finished.stderr
    return finished.stdout


def requirement(kind, folder):
    if kind == "git":
        return f"git+{ROOT.as_uri()}"
    source = shutil.copytree(
        ROOT, folder / "source", ignore=shutil.ignore_patterns(".*", "build", "*.egg-info", "__pycache__")
    )
    run(sys.executable, "-m", "build", f"--{kind}", "--outdir", folder / "dist", source)
    return next((folder / "dist").iterdir())


def make_read_only(package):
    for folder in [path for path in [package, *package.rglob("*")] if path.is_dir()]:
        (folder / "__pycache__").touch()  # a file of that name stops even root, which ignores permissions
        folder.chmod(0o555)


@pytest.mark.parametrize("kind", os.environ.get("ENTITYRANK_INSTALLS", "wheel").split())
def test_an_install_asks_extracts_and_trains(kind, tmp_path):
    venv.create(tmp_path / "env")
    scripts = tmp_path / "env" / "bin"
    run(
        sys.executable,
        "-m",
        "pip",
        "--python",
        scripts / "python",
        "install",
        "--no-compile",
        requirement(kind, tmp_path),
    )
    (package,) = (tmp_path / "env").glob("lib/*/site-packages/entityrank")
    assert (package / "py.typed").exists() and not package.with_name("features").exists()
    make_read_only(package)
    before = sorted(package.rglob("*"))
    kept = {name: value for name, value in os.environ.items() if not name.startswith(("NUMBA", "PYTHON"))}

    def entityrank(*arguments):
        return run(
            scripts / "entityrank",
            *arguments,
            cwd=tmp_path,
            env=kept | {"XDG_CACHE_HOME": str(tmp_path / "cache")},
        )

    sample = package / "sample"
    assert (
        json.loads(
            entityrank(
                "ask", "___ agreed to buy the airline", sample / "article.txt", "--json", "--html", "a.html"
            )
        )["answer"]
        == "Harlow Group"
    )
    entityrank("make-cloze", sample / "news-train.jsonl", "--anonymize", "-o", "made.jsonl")
    entityrank("extract", "made.jsonl", "--like", "cnn-fast", "-o", "table")
    entityrank("train", "table", "-o", "mine.model")
    assert (tmp_path / "mine.model").stat().st_size > 0
    assert sorted(package.rglob("*")) == before


def test_every_folder_of_the_package_is_listed():
    (settings := configparser.ConfigParser()).read(ROOT / "setup.cfg")
    folders = {".".join(path.relative_to(ROOT).parts[:-1]) for path in ROOT.glob("entityrank/**/*.py")}
    assert folders | {"entityrank.feature_sets"} == set(settings["options"]["packages"].split())
