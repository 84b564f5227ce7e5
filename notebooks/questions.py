"""The questions that the notebooks work on."""

import os
from importlib.resources import files
from pathlib import Path

from entityrank import Example, make_cloze, read_documents, read_examples

Split = tuple[list[Example], list[Example]]


def load_questions(training: int = 4000, anonymize: bool = False) -> Split:
    """Synthetic training questions and official CNN dev questions if ENTITYRANK_DATA is set, else the sample's.

    CNN's are always anonymised, and the sample's if asked.
    """
    folder = os.environ.get("ENTITYRANK_DATA")
    if folder:
        cnn = Path(folder) / "cnn"
        made = make_cloze(read_documents(cnn / "stories-train-1.tar.xz"), anonymize=True, limit=training)
        train, dev = list(made), list(read_examples(cnn / "dev-questions.tgz"))
    else:
        train, dev = sample_questions(anonymize)
    source = "CNN" if folder else "The shipped sample, too small to measure anything"
    print(f"{source}: {len(train):,} synthetic training questions and {len(dev):,} dev questions")
    return train, dev


def sample_questions(anonymize: bool = False) -> Split:
    """Questions on the shipped sample. It is model-written fiction, so its text is free to show."""
    train, dev = (
        list(make_cloze(read_documents(str(files("entityrank") / "sample" / name)), anonymize=anonymize))
        for name in ("news-train.jsonl", "news-dev.jsonl")
    )
    return train, dev
