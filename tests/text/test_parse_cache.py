import os
import sqlite3
from contextlib import closing

import pytest
import spacy

from entityrank import InputError
from entityrank.text.ner import recognize
from entityrank.text.parse_cache import ParseCache

WRITER = """
import sys
from entityrank.text.parse_cache import ParseCache

first = int(sys.argv[1])
print(flush=True)
sys.stdin.read()
for key in range(first, first + 16):
    ParseCache("shared-1").put({key: str(key).encode()})
    assert ParseCache("shared-1").get([key])
"""

pytestmark = pytest.mark.usefixtures("empty_cache")


def test_entries_outlast_the_object():
    ParseCache("some-1").put({1: b"one", 2**63 - 1: b"most"})
    assert ParseCache("some-1").get([1, 2, 2**63 - 1]) == {1: b"one", 2**63 - 1: b"most"}


def test_the_oldest_entries_go_at_the_size_limit(monkeypatch):
    monkeypatch.setenv("ENTITYRANK_CACHE_MB", "0.1")
    cache = ParseCache("some-1")
    for first in range(0, 1000, 50):
        cache.put(dict.fromkeys(range(first, first + 50), bytes(500)))
    kept = sorted(cache.get(range(1000)))
    assert len(kept) >= 50
    assert kept == list(range(1000 - len(kept), 1000))
    assert sum(path.stat().st_size for path in cache.path.parent.iterdir()) <= 100_000


def test_a_limit_of_zero_turns_it_off(monkeypatch):
    monkeypatch.setenv("ENTITYRANK_CACHE_MB", "0")
    cache = ParseCache("some-1")
    cache.put({1: b"one"})
    assert cache.get([1]) == {}
    assert not cache.path.parent.exists()


@pytest.mark.parametrize("limit", ["2GB", "nan", "inf"])
def test_a_limit_that_is_no_number_is_refused(monkeypatch, limit):
    monkeypatch.setenv("ENTITYRANK_CACHE_MB", limit)
    with pytest.raises(InputError, match="ENTITYRANK_CACHE_MB must be a number"):
        ParseCache("some-1")


def test_a_damaged_cache_costs_one_warning(caplog):
    cache = ParseCache("some-1")
    cache.put({1: b"one"})
    cache.path.write_bytes(b"not a database" * 100)
    assert cache.get([1]) == {}
    cache.put({1: b"one"})
    assert caplog.text.count("safe to delete") == 1
    ParseCache("some-1").put({1: b"one"})
    assert ParseCache("some-1").get([1]) == {1: b"one"}


@pytest.mark.parametrize("value", ["x''", "'text'", "7", "(SELECT arcs FROM parses WHERE key = 2)"])
def test_an_overwritten_entry_is_made_again(value):
    cache = ParseCache("some-1")
    cache.put({1: b"one", 2: b"two"})
    with closing(sqlite3.connect(cache.path)) as database, database:
        database.execute(f"UPDATE parses SET arcs = {value} WHERE key = 1")
    assert cache.get([1, 2]) == {2: b"two"}
    cache.put({1: b"one"})
    assert cache.get([1]) == {1: b"one"}


def test_pipelines_of_one_name_and_version_share_nothing(tmp_path):
    for folder, name, span in [("one", "Ada", (0, 3)), ("two", "Bo", (8, 10)), ("one", "met", (4, 7))]:
        nlp = spacy.blank("en")
        nlp.add_pipe("entity_ruler").add_patterns([{"label": "PERSON", "pattern": name}])
        nlp.to_disk(tmp_path / folder)
        assert recognize(["Ada met Bo"], str(tmp_path / folder)) == [[(*span, "PERSON")]]


def test_several_processes_fill_one_new_cache(spawn):
    gate, key_to_gate = os.pipe()
    writers = [spawn("-c", WRITER, first, stdin=gate) for first in (0, 8, 16)]
    for writer in writers:
        writer.stdout.readline()
    os.close(key_to_gate)
    os.close(gate)
    assert [writer.communicate()[1] for writer in writers] == [""] * 3
    assert ParseCache("shared-1").get(range(200)) == {key: str(key).encode() for key in range(32)}
