"""A copy of the package, with one tiny kernel whose constant stands in another file."""

import os
import shutil
from pathlib import Path

import pytest

import entityrank

pytestmark = pytest.mark.slow

KERNEL = """
from entityrank import step
from entityrank._runtime.jit import kernel

@kernel
def size():
    return step.STEP

@kernel
def stepped(number):
    return number + size()

print(stepped(10), "reused" if stepped.compiled.stats.cache_hits else "compiled")
"""


@pytest.fixture
def run(spawn, tmp_path):
    package = shutil.copytree(
        Path(entityrank.__file__).parent,
        tmp_path / "entityrank",
        ignore=shutil.ignore_patterns("*.model", "__pycache__"),
    )
    (package / "tiny.py").write_text(KERNEL)
    (package / "step.py").write_text("STEP = 1")
    environment = os.environ | {"ENTITYRANK_CACHE": str(tmp_path / "cache"), "NUMBA_CACHE_DIR": ""}
    return lambda: spawn("-B", "-m", "entityrank.tiny", cwd=tmp_path, env=environment).communicate()


def test_a_kernel_is_reused_until_its_entry_is_damaged_or_what_it_uses_changes(run, tmp_path):
    assert run() == ("11 compiled\n", "")
    (entry,) = (tmp_path / "cache").rglob("stepped-*")
    entry.write_bytes(entry.read_bytes()[:-100])
    assert run() == ("11 compiled\n", "")
    assert run() == ("11 reused\n", "")
    (tmp_path / "entityrank" / "step.py").write_text("UNUSED = 5\nSTEP = 1")
    assert run() == ("11 reused\n", "")
    (tmp_path / "entityrank" / "step.py").write_text("STEP = 2")
    assert run() == ("12 compiled\n", "")


def test_a_kernel_runs_where_nothing_can_be_written(run, tmp_path):
    (tmp_path / "cache").touch()  # a file stops even root, which ignores permissions
    out, err = run()
    assert out == "11 compiled\n" and "set ENTITYRANK_CACHE" in err
