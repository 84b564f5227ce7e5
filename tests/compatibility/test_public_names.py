"""The names, signatures and flags that the docs show are those of `public.txt`.

A released line may change only where users gain, with the upgrade step in CHANGELOG.md.
`python tests/compatibility/test_public_names.py` rewrites the file.
"""

import inspect
import re
from pathlib import Path
from typing import Literal, get_args, get_origin, get_type_hints

import typer

import entityrank
from entityrank.cli.app import app
from entityrank.data.fields import Renaming
from entityrank.data.formats import question_formats
from entityrank.data.formats.documents import DOCUMENT_FORMATS
from entityrank.features.feature_set import BUILT_IN_SETS
from entityrank.features.registry import TEMPLATES
from entityrank.ranking.baselines import BASELINES

SNAPSHOT = Path(__file__).with_name("public.txt")
MADE_BY_THE_LIBRARY = ("Answer", "Answers", "Case", "Evaluation", "Index", "InputError")
# Shared between modules, and so without an underscore, but left out of the reference.
NOT_SHOWN = re.compile(re.search(r'"!(.*warm_up.*)"', (SNAPSHOT.parents[2] / "mkdocs.yml").read_text())[1])
# What docs/templates.md offers a template, beside the methods of `Case`, with each record's fields.
TOKEN_FIELDS, ARC_FIELDS = "form word stem start end sentence candidate", "head label tag"
OF_A_CASE = {
    **dict.fromkeys(["size", "candidates", "blank", "passage.text", "passage.bounds", "question.text"], ""),
    **{"tokens": TOKEN_FIELDS, "asked": TOKEN_FIELDS, "mentions": "candidate start end sentence"},
    **{"question_arcs()": ARC_FIELDS, "passage_arcs([0])": ARC_FIELDS},
}
CASE_USES = [
    use
    for part, fields in OF_A_CASE.items()
    for use in [f"case.{part}[{field!r}]" for field in fields.split()] or [f"case.{part}"]
]


def signature(function):
    parameters = inspect.signature(function).parameters.values()
    return str(inspect.Signature([each.replace(annotation=each.empty) for each in parameters]))


def python_lines():
    for name in entityrank.__all__:
        public = getattr(entityrank, name)
        yield name if name in MADE_BY_THE_LIBRARY else name + signature(public)
        fields = getattr(public, "__dataclass_fields__", {})
        yield from (f"{name}.{field}" for field in fields if field[0] != "_")
        owners = [
            owner for owner in getattr(public, "__mro__", ()) if owner.__module__.startswith("entityrank")
        ]
        for member in sorted(
            {member for owner in owners for member in vars(owner) if member[0] != "_"} - set(fields)
        ):
            value = getattr(public, member)
            if NOT_SHOWN.match(member) or getattr(value, "__module__", "").startswith("sklearn"):
                continue
            yield f"{name}.{member}" + (
                signature(value) if inspect.isroutine(value) and callable(value) else ""
            )


def command_lines(command, path):
    hints = get_type_hints(inspect.unwrap(command.callback)) if command.callback else {}
    for parameter in command.params:
        hint = hints.get(parameter.name)
        choices = "|".join(get_args(hint)) if get_origin(hint) is Literal else ""
        default = "required" if parameter.required else f"= {parameter.default}"
        yield " ".join(filter(None, [path, "/".join(parameter.opts), choices, default]))
    for name, inner in getattr(command, "commands", {}).items():
        yield from command_lines(inner, f"{path} {name}")


def public_lines():
    tables = {
        "question format": question_formats(Renaming()),
        "document format": DOCUMENT_FORMATS,
        "baseline": BASELINES,
        "feature set": BUILT_IN_SETS,
        "template": TEMPLATES,
        "model": sorted(path.stem for path in Path(entityrank.__file__).parent.glob("models/*.model")),
    }
    named = (f"{kind} {name}" for kind, names in tables.items() for name in names)
    return [*python_lines(), *command_lines(typer.main.get_command(app), "entityrank"), *named, *CASE_USES]


def test_nothing_public_changes_unseen():
    assert public_lines() == SNAPSHOT.read_text().splitlines()


def test_a_case_has_what_templates_may_use(case_of):
    case = case_of("Ada met Bo . Bo left .", "then @placeholder left", candidates=["Ada", "Bo"])
    found = {use: eval(use, {"case": case}) for use in CASE_USES}
    assert (found["case.size"], found["case.blank"], list(found["case.passage.bounds"])) == (2, 1, [0, 4, 7])
    assert list(found["case.tokens['candidate']"]) == [0, -1, 1, -1, 1, -1, -1]
    assert list(found["case.tokens['start']"]) == [0, 4, 8, 11, 13, 16, 21]
    assert [list(found[f"case.mentions[{field!r}]"]) for field in ("start", "end", "sentence")] == [
        [0, 2, 4],
        [1, 3, 5],
        [0, 0, 1],
    ]
    assert list(found["case.passage_arcs([0])['head']"]) == [1, 0, -1, -2, 0, 0, 0]


def test_the_shell_completes_commands(cli, monkeypatch):
    for name, value in {
        "_ENTITYRANK_COMPLETE": "complete_bash",
        "COMP_WORDS": "entityrank ev",
        "COMP_CWORD": "1",
    }.items():
        monkeypatch.setenv(name, value)
    assert cli().out.split() == ["evaluate"]


if __name__ == "__main__":
    SNAPSHOT.write_text("\n".join([*public_lines(), ""]))
