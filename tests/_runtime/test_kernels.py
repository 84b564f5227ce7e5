"""Each numba kernel against its own source run as plain Python, where NumPy checks every index.

The whole suite also runs the compiled kernels with bounds checks, which `conftest.py` turns on.
"""

import sys
from collections import Counter
from copy import deepcopy
from random import Random

import numba
import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from entityrank import EntityRanker, Example, FeatureExtractor, load_scorer
from entityrank._runtime import jit
from entityrank.text import arrays, tokens

pytestmark = pytest.mark.slow

WORDS = [*"Ada Bo Cy he she said sold bought the a mill ship not 7 and in".split(), *'.,"?']  # noqa: SIM905
CALLS_KEPT = (1, 16)  # the 16th step of training also updates the hidden layer
TEXTS = st.lists(st.sampled_from(WORDS), min_size=1, max_size=25).map(" ".join)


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


def every_kernel():
    modules = [module for name, module in sys.modules.items() if name.startswith("entityrank.")]
    return {value for module in modules for value in vars(module).values() if type(value) is jit.Kernel}


class Recorder:
    """Repeats some calls of each kernel as plain Python, and compares the results and the arguments after."""

    def __init__(self):
        self.covered = set()

    def run(self, work):
        counts = Counter()

        def call(kernel, *arguments):
            counts[kernel] += 1
            if counts[kernel] not in CALLS_KEPT:
                return kernel.compiled(*arguments)
            copies, result = deepcopy(arguments), kernel.compiled(*arguments)
            sys.setprofile(lambda frame, *_: self.covered.add(frame.f_code))
            try:
                plain = kernel.interpreted(*copies)
            finally:
                sys.setprofile(None)
            assert_same((result, arguments), (plain, copies), kernel.__name__)
            return result

        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(jit.Kernel, "__call__", call)
            work()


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
        EntityRanker.load("cnn-classical"),
        EntityRanker.load("wh"),
        load_scorer("word-distance"),
    ]
    extractors = []

    def fit():
        tokens.get_lexicon.cache_clear()
        extractors[:] = [FeatureExtractor(features=name).fit(training) for name in ("words", "choice", "wh")]

    recorder = Recorder()
    recorder.run(fit)

    @settings(max_examples=6, derandomize=True, database=None, deadline=None, phases=[Phase.generate])
    @given(st.builds(example_of, TEXTS, TEXTS, TEXTS))
    def check(example):
        marked = Example("@entity1 said she sold it . @entity2 left .", example.question, tokenized=True)
        recorder.run(lambda: [scorer.rank([example, marked]) for scorer in scorers])
        recorder.run(lambda: [extractor.transform([example]) for extractor in extractors])

    check()
    recorder.run(
        lambda: load_scorer("zh-wh").rank([Example("妈妈钓到了一条大鱼。小猫很高兴。", "谁钓到了大鱼？")])
    )
    assert {
        each.__name__ for each in every_kernel() if each.function.__code__ not in recorder.covered
    } == set()
    # One that reads a large or strided global array would be compiled anew by every run.
    libraries = {each: each.compiled.overloads.values() for each in every_kernel()}
    assert [
        each for each, found in libraries.items() if any(f.library.has_dynamic_globals for f in found)
    ] == []
