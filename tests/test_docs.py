"""What the manual shows works."""

import doctest
import re
import shlex
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), ROOT / "features" / "README.md"]


@pytest.mark.slow
@pytest.mark.parametrize("guide", ["api.md", "own-task.md"])
def test_the_examples_of_a_guide_run(guide, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    failed, attempted = doctest.testfile(str(ROOT / "docs" / guide), module_relative=False, encoding="utf-8")
    assert (failed, attempted > 15) == (0, True)


@pytest.mark.slow
@pytest.mark.parametrize("page", ["README.md", "docs/tutorial.md", "Makefile"])
def test_the_commands_run_twice_in_a_row(page, cli, tmp_path, monkeypatch):
    for folder in ("entityrank", "features"):
        (tmp_path / folder).symlink_to(ROOT / folder)
    monkeypatch.chdir(tmp_path)
    text = (ROOT / page).read_text("utf-8").replace("$(BIN)/", "").replace("$(DEMO)", "build/demo")
    commands = re.findall(r"^\s*entityrank ((?:[a-z-]+) .*(?:/|-o ).*)", text, re.MULTILINE)
    assert len(commands) > 4
    for command in commands * 2:
        cli(*shlex.split(command, comments=True))
    assert list(tmp_path.glob("build/**/.*partial*")) == list(tmp_path.glob(".*partial*")) == []


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_every_link_leads_somewhere():
    broken = [
        f"{page.name}: {path}#{anchor}"
        for page in PAGES
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8"))
        if not (target := page.parent / (path or page.name)).exists()
        or (anchor and anchor not in anchors(target))
    ]
    assert broken == []
