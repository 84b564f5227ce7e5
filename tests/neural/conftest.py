from random import Random

import pytest

from entityrank import Example, NeuralReader

pytest.importorskip("torch")

DEEDS = "sang danced cooked sailed painted wrote ran slept".split()  # noqa: SIM905


@pytest.fixture(scope="session")
def deeds():
    """Questions that only reading can answer: each entity does one thing, and is mentioned once."""

    def make(count, seed=0):
        random, examples = Random(seed), []
        for _ in range(count):
            size = random.randint(2, 4)
            cast = dict(zip(random.sample(DEEDS, size), random.sample(range(30), size), strict=True))
            passage = " ".join(f"@entity{number} {deed} ." for deed, number in cast.items())
            deed = random.choice(list(cast))
            examples.append(
                Example(passage, f"@placeholder {deed}", answers=f"@entity{cast[deed]}", tokenized=True)
            )
        return examples

    return make


@pytest.fixture(scope="session")
def small_reader():
    def make(reader="as", device="cpu", checkpoint=None, max_minutes=None, **changes):
        settings = {"hidden_size": 16, "embedding_size": 16, "learning_rate": 0.01, "epochs": 2, **changes}
        return NeuralReader(
            reader=reader, settings=settings, device=device, checkpoint=checkpoint, max_minutes=max_minutes
        )

    return make


@pytest.fixture(scope="session")
def trained(small_reader, deeds):
    return small_reader(epochs=8).fit(deeds(300))
