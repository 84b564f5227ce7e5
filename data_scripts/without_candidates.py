"""Copy questions without their lists of candidates: without_candidates.py QUESTIONS FILE."""

import sys
from dataclasses import replace

from entityrank import read_examples, write_examples

if __name__ == "__main__":
    write_examples((replace(example, candidates=None) for example in read_examples(sys.argv[1])), sys.argv[2])
