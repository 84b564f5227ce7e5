import pytest

from entityrank import Example
from entityrank.candidates.annotation import annotate
from entityrank.candidates.finders import WORDS


def test_any_english_word_can_be_a_candidate():
    passage = "The name was on the side."
    examples = [Example(passage, question) for question in ("He read the ___", "___ faded")]
    first, second = ([each.name for each in found.candidates] for found, _ in WORDS.find(examples, None, {}))
    assert first == ["The", "name", "was", "on", "side", "He", "read"]
    assert second == ["The", "name", "was", "on", "side", "faded"]


@pytest.mark.parametrize(
    ("passage", "fields", "is_kept"),
    [
        ("Ann paid with card XXXXX 1234. Bo left.", {}, True),
        ("Ann paid with [MASK] on. Bo left.", {}, True),
        ("Ann 用卡 XXXXX 付了钱。Bo 走了。", {"language": "zh"}, True),
        ("Ann paid @placeholder . Bo left .", {"tokenized": True}, False),
        ("Ann 买 了 XXXXX 。\nBo 走 了 。", {"tokenized": True, "language": "zh"}, False),
    ],
)
def test_only_a_marked_gap_takes_its_sentence_out(passage, fields, is_kept):
    found, _ = next(annotate([Example(passage, "___", candidates=["Ann", "Bo"], **fields)]))
    assert (len(found.mentions), found.gap) == ((2, None) if is_kept else (1, 0))
