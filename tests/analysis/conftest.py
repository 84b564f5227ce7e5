from importlib.resources import files
from types import SimpleNamespace

import pytest

import entityrank
from entityrank.cli import main


@pytest.fixture(scope="session")
def news(tmp_path_factory):
    """The shipped sample's questions, with a table and a model of Chen's templates that need no parse."""
    folder = tmp_path_factory.mktemp("news")
    train, dev = (
        list(entityrank.make_cloze(entityrank.read_documents(str(files("entityrank") / "sample" / name))))
        for name in ("news-train.jsonl", "news-dev.jsonl")
    )
    templates = ["in_passage", "in_question", "frequency", "position", "ngram", "word_distance"]
    entityrank.write_examples(train, folder / "train.jsonl")
    entityrank.write_examples(dev, folder / "dev.jsonl")
    entityrank.extract(train, folder / "table", features=templates)
    ranker = entityrank.EntityRanker(n_estimators=30).fit_tables(folder / "table")
    ranker.save(folder / "news.model")
    return SimpleNamespace(
        train=train,
        dev=dev,
        templates=templates,
        ranker=ranker,
        table=folder / "table",
        train_file=folder / "train.jsonl",
        dev_file=folder / "dev.jsonl",
        model_file=folder / "news.model",
    )


@pytest.fixture
def command(capsys):
    def run(*arguments):
        with pytest.raises(SystemExit) as ending:
            main(list(map(str, arguments)))
        out, err = capsys.readouterr()
        return SimpleNamespace(status=ending.value.code, out=out, err=err)

    return run
