from random import Random

import pytest

from entityrank import Example, NeuralReader

torch = pytest.importorskip("torch")

DEEDS = "sang danced cooked sailed painted wrote ran slept".split()  # noqa: SIM905
NAMES = ["Ann", "Bo", "Cy", "Di Lee", "Ed Roe", "Flo Poe"]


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
def plain_deeds():
    """The same for span readers: raw text, a plain question, and an answer of one word or two."""

    def make(count, seed=0):
        random, examples = Random(seed), []
        for _ in range(count):
            cast = dict(zip(random.sample(DEEDS, 3), random.sample(NAMES, 3), strict=True))
            passage = " ".join(f"{name} {deed}." for deed, name in cast.items())
            deed = random.choice(list(cast))
            examples.append(Example(passage, f"Who {deed}?", answers=cast[deed]))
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
def untrained():
    """A reader's network with random weights, and then a batch for each list of questions."""
    from entityrank.neural.batches import Batches, plan_in_order
    from entityrank.neural.dataset import Dataset, ReaderVocabulary
    from entityrank.neural.readers import NETWORKS
    from entityrank.neural.settings import ReaderSettings

    def make(reader, *example_lists, **changes):
        settings = ReaderSettings(reader=reader, hidden_size=4, embedding_size=5, **changes)
        datasets = [Dataset.of(examples, settings) for examples in example_lists]
        vocabulary = ReaderVocabulary.of(datasets[-1], 100, 1)
        torch.manual_seed(0)
        network = NETWORKS[reader](len(vocabulary), settings).eval().requires_grad_(False)
        for weight in network.parameters():
            weight.normal_(0, 0.7)  # large, and never 0, so that every term matters
        return network, *(next(Batches(d, vocabulary, "cpu").of(plan_in_order(d, 32))) for d in datasets)

    return make


@pytest.fixture(scope="session")
def trained(small_reader, deeds):
    return small_reader(epochs=8).fit(deeds(300))
