"""An example of a user's template. `with_own_template.toml` adds it to Chen's eight."""

import numpy as np

from entityrank import Case


def opens_sentence(case: Case) -> np.ndarray:
    """How many sentences begin with the candidate."""
    first_tokens = case.passage.bounds[case.mentions["sentence"]]
    return case.total(case.mentions["start"] == first_tokens)
