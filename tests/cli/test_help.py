import inspect
import re

import pytest

import entityrank
from entityrank.cli.app import app
from entityrank.qa.defaults import MIN_PROBABILITY

COMMANDS = [each.callback for each in app.registered_commands]
RENAMED = {"valid_fraction": "validation_fraction"}
LIBRARY = {"train": "EntityRanker", "rerank": "Reranker", "index": "update_index"}


@pytest.mark.parametrize(
    "command",
    [each for each in COMMANDS if hasattr(entityrank, LIBRARY.get(each.__name__, each.__name__))],
    ids=lambda command: command.__name__,
)
def test_a_commands_defaults_are_the_librarys(command):
    theirs = inspect.signature(
        getattr(entityrank, LIBRARY.get(command.__name__, command.__name__))
    ).parameters
    shown = {
        RENAMED.get(name, name): option.default
        for name, option in inspect.signature(command).parameters.items()
        if RENAMED.get(name, name) in theirs and option.default not in (None, option.empty)
    }
    assert shown == {name: theirs[name].default for name in shown}


def test_help_gives_no_number_as_a_default_in_its_own_words(cli):
    helps = {
        name: " ".join(cli(name, "--help").out.split())
        for name in (each.__name__.replace("_", "-") for each in COMMANDS)
    }
    assert all(f"[default: {MIN_PROBABILITY}" in helps[name] for name in ("ask", "serve"))
    assert [name for name, text in helps.items() if re.search(r"\d by default|[Bb]y default \d", text)] == []
