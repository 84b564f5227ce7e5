"""Chen's four templates that ask only where and how often a candidate occurs."""

import numpy as np

from entityrank.candidates.case import Case, per_passage, per_question
from entityrank.text.arrays import Bools, Floats, Ints


@per_passage
def in_passage(case: Case) -> Bools:
    """Whether the candidate occurs in the passage."""
    return frequency(case) > 0


@per_question
def in_question(case: Case) -> Bools:
    """Whether the candidate occurs in the question."""
    found = np.zeros(case.size + 1, np.bool_)  # the spare place takes the -1 of other tokens
    found[case.asked["candidate"]] = True
    return found[:-1]


@per_passage
def frequency(case: Case) -> Ints:
    """How many times the passage mentions the candidate."""
    return np.bincount(case.mentions["candidate"], minlength=case.size)


@per_passage
def position(case: Case) -> Floats:
    """How many tokens precede the candidate's first mention; all of them if it has none."""
    return len(case.tokens) - case.best(len(case.tokens) - case.mentions["start"])[:, 0]
