import pytest

from entityrank import Example, extract
from entityrank.candidates import everyday
from entityrank.features import chunks

QUESTIONS = [
    Example(f"Ann Lee sold {number} ships in May. Bob Roe left Leeds.", question, answers=answer)
    for number in range(2, 22)
    for question, answer in (("Who sold ships?", "Ann Lee"), ("What did Bob Roe leave?", "Leeds"))
]


@pytest.fixture
def searched(monkeypatch):
    """The passage of each question whose candidates are looked for, in batches of seven."""
    passages, phrases_of = [], everyday.phrases_of

    def recording(searches, parser):
        passages.extend(search.text.text for search in searches)
        return phrases_of(searches, parser)

    monkeypatch.setattr(everyday, "phrases_of", recording)
    monkeypatch.setattr(chunks.Chunk.batches, "__defaults__", (7,))
    return passages


def test_fitting_finds_candidates_once_and_the_table_is_the_same(searched, tmp_path, monkeypatch, contents):
    held_out = extract(QUESTIONS, tmp_path / "kept", features="wh").set_aside
    assert held_out > 0 and len(searched) == len(QUESTIONS)
    searched.clear()
    monkeypatch.setenv("ENTITYRANK_CACHE_MB", "0")
    extract(QUESTIONS, tmp_path / "made-anew", features="wh")
    assert len(searched) == 3 * len(QUESTIONS) - 2 * held_out
    assert contents(tmp_path / "kept") == contents(tmp_path / "made-anew")
