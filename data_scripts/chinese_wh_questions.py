"""The training questions of `zh-wh`: chinese_wh_questions.py CMRC_2018_TRAIN OUTPUT.

Many of CMRC's answers take in the punctuation around them, which no candidate does.
"""

import sys
from dataclasses import replace

from entityrank import read_examples, write_examples

_AROUND = "。，、；：！？…,.;: "


def main(source: str, output: str) -> None:
    examples = (
        replace(each, answers=tuple(answer.strip(_AROUND) or answer for answer in each.answers))
        for each in read_examples(source)
    )
    print(f"Wrote {write_examples(examples, output):,} questions to {output}")


if __name__ == "__main__":
    main(*sys.argv[1:])
