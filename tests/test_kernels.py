"""Each numba kernel against its own source run as plain Python, where NumPy checks every index.

The whole suite also runs the compiled kernels with bounds checks, which `conftest.py` turns on.
"""

import sys
from collections import Counter
from contextlib import contextmanager
from copy import deepcopy
from random import Random

import numba
import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from numba.extending import is_jitted

from entityrank import EntityRanker, Example, FeatureExtractor, load_scorer
from entityrank.text import arrays, lexicon

WORDS = [*"Ada Bo Cy he she said sold bought the a mill ship not 7 and in".split(), *'.,"?']  # noqa: SIM905
CALLS_KEPT = (1, 16)  # the 16th step of training also updates the hidden layer
TEXTS = st.lists(st.sampled_from(WORDS), min_size=1, max_size=25).map(" ".join)


def kernels():
    """Every module's name for a kernel."""
    modules = [module for name, module in sys.modules.items() if name.startswith("entityrank.")]
    return [
        (module, name, value)
        for module in modules
        for name, value in vars(module).items()
        if is_jitted(value)
    ]


def with_attributes(value):
    """Plain NumPy reads a record's fields as attributes only in a `recarray`."""
    if isinstance(value, tuple):
        return getattr(type(value), "_make", tuple)(map(with_attributes, value))
    return value.view(np.recarray) if isinstance(value, np.ndarray) and value.dtype.names else value


def assert_same(compiled, plain, name):
    if isinstance(compiled, tuple):
        for pair in zip(compiled, plain, strict=True):
            assert_same(*pair, name)
    elif getattr(compiled, "dtype", np.dtype(float)).names:
        for field in compiled.dtype.names:
            assert_same(compiled[field], plain[field], name)
    elif np.asarray(compiled).dtype.kind == "f":
        np.testing.assert_allclose(compiled, plain, rtol=2e-3, atol=2e-4, err_msg=name)
    else:
        np.testing.assert_array_equal(compiled, plain, err_msg=name)


class PlainNumpy:
    """NumPy, with records and casts as numba has them."""

    def __getattr__(self, name):
        return getattr(np, name)

    def zeros(self, *arguments):
        return with_attributes(np.zeros(*arguments))

    empty = zeros

    def uint64(self, number):
        return np.uint64(int(number) % 2**64)


@contextmanager
def replaced(named, replace):
    with pytest.MonkeyPatch.context() as patch:
        for module, name, kernel in named:
            patch.setattr(module, name, replace(kernel))
        yield patch


class Recorder:
    """Keeps some calls of each kernel, with the arguments before and after."""

    def __init__(self):
        self.named, self.counts, self.calls, self.covered = kernels(), Counter(), {}, set()

    def run(self, work):
        work()  # compiles, which must see the real kernels
        with replaced(self.named, self._recording):
            work()
        with replaced(self.named, self._plain) as patch, np.errstate(all="ignore"):
            for module in {module for module, _, _ in self.named if hasattr(module, "np")}:
                patch.setattr(module, "np", PlainNumpy())
            for kernel, calls in self.calls.items():
                for before, after, result in calls:
                    assert_same(result, self._plain(kernel)(*with_attributes(before)), kernel.__name__)
                    assert_same(after, before, kernel.__name__)
        self.calls.clear()
        self.counts.clear()

    def _recording(self, kernel):
        def call(*arguments):
            self.counts[kernel] += 1
            if self.counts[kernel] not in CALLS_KEPT:
                return kernel(*arguments)
            before, result = deepcopy(arguments), kernel(*arguments)
            self.calls.setdefault(kernel, []).append((before, deepcopy(arguments), deepcopy(result)))
            return result

        return call

    def _plain(self, kernel):
        def call(*arguments):
            self.covered.add(kernel)
            # numba does arithmetic on narrow integers in 64 bits.
            return kernel.py_func(
                *(int(each) if isinstance(each, np.integer) else each for each in arguments)
            )

        return call


def example_of(passage, before, after):
    return Example(
        f"{passage} Ada met Bo .", f"{before} ___ {after}", answers="Ada", candidates=["Ada", "Bo", "Cy Bo"]
    )


def test_bounds_are_checked():
    assert numba.config.BOUNDSCHECK
    with pytest.raises(IndexError):
        arrays.slot_of(np.zeros(0, np.int64), 1)


def test_every_kernel_agrees_with_plain_python():
    random = Random(0)
    texts = (" ".join(random.choices(WORDS, k=size)) for _ in range(20) for size in (20, 3, 3))
    training = [example_of(*each) for each in zip(texts, texts, texts, strict=True)]
    scorers = [
        EntityRanker.load("cnn"),
        EntityRanker.load("cbt"),
        EntityRanker.load("wh"),
        load_scorer("word-distance"),
    ]
    extractors = []

    def fit():
        lexicon.get_lexicon.cache_clear()
        extractors[:] = [FeatureExtractor(features=name).fit(training) for name in ("words", "choice")]

    fit()
    recorder = Recorder()
    recorder.run(fit)

    @settings(max_examples=6, derandomize=True, database=None, deadline=None, phases=[Phase.generate])
    @given(st.builds(example_of, TEXTS, TEXTS, TEXTS))
    def check(example):
        marked = Example("@entity1 said she sold it . @entity2 left .", example.question, tokenized=True)
        recorder.run(lambda: [scorer.rank([example, marked]) for scorer in scorers])
        recorder.run(lambda: [extractor.transform([example]) for extractor in extractors])

    check()
    assert {kernel.__name__ for _, _, kernel in recorder.named if kernel not in recorder.covered} == set()
