import asyncio
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from unittest import mock

import pytest
import rattler
import spacy

from entityrank import InputError
from entityrank.text import spacy_pipeline as pipeline
from entityrank.text.parser import load_parser
from entityrank.text.spacy_pipeline import describe_pipeline, is_same_pipeline, load_pipeline, locate_pipeline


@pytest.fixture
def no_pipelines(tmp_path, monkeypatch):
    monkeypatch.setenv("ENTITYRANK_CACHE", str(tmp_path))
    return tmp_path / "pipelines"


def test_the_quickly_loaded_pipeline_annotates_as_spacy_s_own_does(sample):
    text = (sample / "article.txt").read_text() + " We can't say who I'd've met that you knew."
    ours, theirs = load_pipeline()(text), spacy.load(locate_pipeline())(text)
    assert len(ours.vocab.strings) < len(theirs.vocab.strings) / 2
    assert ours.to_json() == theirs.to_json()
    assert [(t.norm_, t.vector_norm) for t in ours] == [(t.norm_, t.vector_norm) for t in theirs]


def test_a_missing_pipeline_is_fetched_once_with_a_notice(no_pipelines, monkeypatch, caplog):
    async def download(name, folder):
        config = folder / "site-packages" / name / "versioned" / "config.cfg"
        config.parent.mkdir(parents=True)
        config.touch()

    monkeypatch.setattr(pipeline, "_download", download)
    for _ in range(2):
        assert locate_pipeline.__wrapped__("qq_core_web_sm").is_relative_to(no_pipelines)
    assert caplog.text.count("Fetching the spaCy pipeline qq_core_web_sm") == 1


def test_a_failed_fetch_gives_the_remedy_and_leaves_nothing(no_pipelines, monkeypatch):
    async def download(name, folder):
        folder.mkdir()
        raise OSError("no network")

    monkeypatch.setattr(pipeline, "_download", download)
    with pytest.raises(InputError, match=r"no network.*spacy download qq_core_web_sm"):
        locate_pipeline("qq_core_web_sm")
    assert list(no_pipelines.iterdir()) == []


@pytest.mark.parametrize("is_pinned_file", [True, False])
def test_only_the_pinned_build_is_accepted(no_pipelines, monkeypatch, is_pinned_file):
    async def extract(client, url, folder):
        folder.mkdir()
        return bytes.fromhex(checksum) if is_pinned_file else listed.sha256, b""

    name, listed = pipeline.DEFAULT_PIPELINE, mock.Mock(build_number=0, sha256=bytes(32))
    (build, checksum), query = pipeline._BUILDS[name], mock.AsyncMock(return_value=[[listed]])
    monkeypatch.setattr(rattler.Gateway, "query", query)
    monkeypatch.setattr("rattler.package_streaming.download_and_extract", extract)
    with nullcontext() if is_pinned_file else pytest.raises(InputError, match="wrong checksum"):
        pipeline._fetch(name, no_pipelines / name)
    assert query.call_args.args[2] == [f"spacy-model-{name} ==3.8.0 {build}"]
    assert (no_pipelines / name).exists() == is_pinned_file


def test_a_model_refuses_another_pipeline_than_it_learnt_from(cli, chen, tmp_path):
    spacy.blank("en").to_disk(tmp_path)
    refusal = cli("evaluate", chen.model, chen.dev, "--pipeline", tmp_path, status=2).err
    assert "learnt from the spaCy pipeline en_core_web_md-3.8.0" in refusal
    cli("evaluate", chen.model, chen.dev, "--pipeline", locate_pipeline(), "--limit", "1")


def test_a_server_that_never_answers_is_given_up(no_pipelines, monkeypatch):
    monkeypatch.setattr(rattler.Gateway, "query", lambda *_, **__: asyncio.sleep(60))
    monkeypatch.setattr(pipeline, "_QUERY_SECONDS", 0.01)
    with pytest.raises(InputError, match=r"took too long.*Offline"):
        locate_pipeline("qq_core_web_sm")


def test_a_cache_that_cannot_be_written_gives_the_remedy(no_pipelines):
    no_pipelines.touch()
    with pytest.raises(InputError, match="spacy download qq_core_web_sm"):
        locate_pipeline("qq_core_web_sm")


def test_a_pipeline_of_ones_own_is_known_by_its_content(tmp_path):
    nlp = spacy.blank("en")
    nlp.to_disk(tmp_path / "one")
    shutil.copytree(tmp_path / "one", tmp_path / "copy")
    nlp.tokenizer.rules = {}
    nlp.to_disk(tmp_path / "other")
    one, copy, other = (describe_pipeline(str(tmp_path / name)) for name in ("one", "copy", "other"))
    assert one == copy and not is_same_pipeline(one, other)
    assert is_same_pipeline("en_pipeline-0.0.0", one) and not is_same_pipeline("en_pipeline-0.0.1", one)
    assert "+" not in describe_pipeline(pipeline.DEFAULT_PIPELINE)


def test_threads_share_one_copy(tmp_path):
    spacy.blank("en").to_disk(tmp_path)
    with ThreadPoolExecutor(8) as threads:
        assert len(set(threads.map(load_pipeline, [str(tmp_path)] * 8))) == 1


@pytest.mark.parametrize("name", ["no_such_pipeline", "no/such/folder", "json"])
def test_what_is_no_pipeline_is_refused(name):
    with pytest.raises(InputError, match="is not a spaCy pipeline"):
        locate_pipeline(name)


def test_a_folder_without_a_parser_is_refused(tmp_path):
    spacy.blank("en").to_disk(tmp_path)
    with pytest.raises(InputError, match="has no parser"):
        load_parser(str(tmp_path))


def test_a_damaged_pipeline_is_refused(tmp_path):
    (tmp_path / "config.cfg").write_text("[nlp")
    for use in (describe_pipeline, load_parser):
        with pytest.raises(InputError, match="cannot be loaded"):
            use(str(tmp_path))
