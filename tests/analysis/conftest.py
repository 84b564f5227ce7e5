from importlib.resources import files
from types import SimpleNamespace

import pytest

import entityrank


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


@pytest.fixture(scope="session")
def shortlisted(news, tmp_path_factory):
    """A table and a ranker whose first stage keeps two candidates."""
    folder = tmp_path_factory.mktemp("shortlisted")
    (folder / "two.toml").write_text('extends = "fast"\n[shortlist]\ncandidates = 2')
    entityrank.extract(news.train, folder / "table", features=folder / "two.toml")
    ranker = entityrank.EntityRanker(learner="linear").fit_tables(folder / "table")
    return SimpleNamespace(table=folder / "table", ranker=ranker)
