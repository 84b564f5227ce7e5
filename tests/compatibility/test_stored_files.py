"""Files of every released format version open, and give the answers that they gave then.

Never change a released `version-N` folder. To write the current version's, remove it if it is there, and run
`python tests/compatibility/test_stored_files.py`.
"""

import json
from contextlib import chdir
from importlib.resources import files
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pytest

import entityrank
from entityrank import EntityRanker, load_scorer, read_examples
from entityrank._runtime.migrate import FORMAT_VERSION
from entityrank.models import shipped_models

HERE = Path(__file__).parent
FOLDERS = sorted(HERE.glob("version-*"))
SETS = ["full.v2", "news", "wh", "choice", "words"]
each_version = pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)


def chances(scorer, folder):
    rankings = scorer.rank(list(read_examples(folder / "questions.jsonl")))
    return [{each.name: chance for each, _, chance in ranking.entries()[:3]} for ranking in rankings]


def from_table(folder):
    return chances(EntityRanker(learner="linear").fit_tables(folder / "table"), folder)


def from_index(folder):
    answers = entityrank.ask("___ founded Skerry Air", folder / "index", model=folder / "calibrated.model")
    return [{each.candidate: each.probability for each in answers.ranking[:3]}]


def assert_as_then(found, folder, name):
    expected = json.loads((folder / "answers.json").read_bytes())[name]
    assert found == [pytest.approx(each, abs=0.01) for each in expected]


def test_the_current_version_has_its_files():
    assert HERE / f"version-{FORMAT_VERSION}" in FOLDERS


def test_the_shipped_models_need_no_upgrade():
    stamps = [json.loads(ZipFile(path).read("format.json")) for path in shipped_models().values()]
    assert {stamp["version"] for stamp in stamps} == {FORMAT_VERSION}


@pytest.mark.parametrize(
    "model", sorted(HERE.glob("*/*.model")), ids=lambda path: f"{path.parent.name}-{path.stem}"
)
def test_a_model(model):
    assert_as_then(chances(load_scorer(model), model.parent), model.parent, model.name)


@each_version
def test_a_table(folder):
    assert_as_then(from_table(folder), folder, "table")


@each_version
def test_an_index(folder):
    assert_as_then(from_index(folder), folder, "index")


@each_version
def test_a_question_file_keeps_every_field(folder, tmp_path):
    entityrank.write_examples(read_examples(folder / "questions.jsonl"), tmp_path / "copy.jsonl")
    then, now = (
        map(json.loads, path.read_bytes().splitlines())
        for path in (folder / "questions.jsonl", tmp_path / "copy.jsonl")
    )
    assert all(old.items() <= new.items() for old, new in zip(then, now, strict=True))


def thin_out(ranker):
    """Zero most rows of the large tables, so that the files stay small."""
    for (component,) in ranker.model_.featurizer.components.values():
        for table in component.arrays().values():
            if table.size > 100_000:
                table[np.arange(len(table)) % 64 > 0] = 0


def write_version(folder):
    sample = files("entityrank") / "sample"
    folder.mkdir()

    def made(name, limit, **options):
        return list(entityrank.make_cloze(entityrank.read_documents(sample / name), limit=limit, **options))

    marked, written = (
        made("news-train.jsonl", 90, **{option: True}) for option in ("anonymize", "as_written")
    )
    asked = [*made("news-dev.jsonl", 2, anonymize=True), *made("news-dev.jsonl", 8, as_written=True)[-2:]]
    entityrank.write_examples(asked, folder / "questions.jsonl")
    entityrank.extract(marked, folder / "table", features="chen2016")
    with chdir(folder.anchor):  # an index records the working folder
        entityrank.build_index(
            entityrank.Document("article", (sample / "article.txt").read_text()), output=folder / "index"
        )
    trees = EntityRanker(features="chen2016", n_estimators=5).fit(marked)
    # Linear, so that a change in any column shows and a rounding error does not.
    models = {name: EntityRanker(features=name, learner="linear").fit(written) for name in SETS}
    models |= {
        "trees": trees,
        "calibrated": entityrank.calibrate(trees, written),
        "reader": entityrank.NeuralReader(settings={"hidden_size": 4, "embedding_size": 4, "epochs": 1}).fit(
            marked
        ),
        "ensemble": entityrank.Ensemble([trees, "frequency"]).fit(marked),
        "reranker": entityrank.Reranker("frequency").fit(written[:45], valid=written[45:]),
    }
    for name, model in models.items():
        if name in SETS:
            thin_out(model)
        model.save(folder / f"{name}.model")
    answers = {path.name: chances(load_scorer(path), folder) for path in sorted(folder.glob("*.model"))}
    answers |= {"table": from_table(folder), "index": from_index(folder)}
    (folder / "answers.json").write_text(json.dumps(answers, indent=1))


if __name__ == "__main__":
    from test_checkpoints import write_checkpoint

    write_version(HERE / f"version-{FORMAT_VERSION}")
    write_checkpoint(HERE / f"version-{FORMAT_VERSION}")
