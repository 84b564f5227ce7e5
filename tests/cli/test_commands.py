import gzip
import json
from importlib.metadata import version
from importlib.resources import files

import pytest

import entityrank

STORIES = files(entityrank) / "sample/news-dev.jsonl"
GOOD = json.dumps(
    {"passage": "Ada met Bo.", "question": "___ met Bo.", "candidates": ["Bo", "Ada"], "answer": "Ada"}
)


@pytest.fixture
def flawed(tmp_path):
    (tmp_path / "flawed.jsonl").write_text(f'{GOOD}\n{{"passage": "No question."}}\n{GOOD}\n{{broken\n')
    return tmp_path / "flawed.jsonl"


def test_evaluate_prints_one_json_object(cli, chen, chen_ranker, news_dev):
    result = json.loads(cli("evaluate", chen.model, chen.dev, "--json").out)
    assert list(result) == [
        *("questions", "skipped", "accuracy", "accuracy_interval"),
        *("mrr", "f1", "calibration_error", "seconds", "answer_in_candidates"),
        *("answerable", "unanswerable", "best_threshold", "warnings", "exact_match", "exact_match_interval"),
    ]
    assert (result["questions"], result["skipped"]) == (len(news_dev), 0)
    assert result["accuracy"] == result["f1"] == chen_ranker.score(news_dev)
    low, high = result["accuracy_interval"]
    assert 0 < low < result["accuracy"] < high <= 1
    assert result["accuracy"] < result["mrr"] < 1


def test_evaluate_prints_a_table_by_default(cli, flawed):
    lines = cli("evaluate", "frequency", flawed, "--skip-bad").out.splitlines()
    assert lines[0].split() == ["Questions", "2", "(2", "skipped)"]
    assert lines[1].split()[:2] == ["Accuracy", "100.0%"]


def test_predict_writes_a_line_per_question_in_order(cli, chen, chen_ranker, news_train, news_dev):
    records = list(map(json.loads, cli("predict", chen.model, chen.dev, chen.train).out.splitlines()))
    assert [record["id"] for record in records] == [example.id for example in news_dev + news_train]
    first = chen_ranker.rank(news_dev[:1])[0]
    assert records[0] == {
        "id": news_dev[0].id,
        "answer": first.candidates[0].name,
        "ranking": [
            {"candidate": candidate.name, "score": score, "probability": probability}
            for candidate, score, probability in zip(
                first.candidates, first.scores, first.probabilities, strict=True
            )
        ],
    }


def test_predict_to_a_compressed_file_with_a_limit(cli, chen, tmp_path):
    finished = cli("predict", "frequency", chen.dev, "--limit", 3, "-o", tmp_path / "out.jsonl.gz")
    assert (finished.out, finished.err[:16]) == ("", "Wrote 3 rankings")
    written = gzip.decompress((tmp_path / "out.jsonl.gz").read_bytes()).decode()
    assert written.splitlines() == cli("predict", "frequency", chen.dev).out.splitlines()[:3]


def test_make_cloze_writes_what_the_library_makes(cli, news_dev, tmp_path):
    cli(
        "make-cloze",
        STORIES,
        "--style",
        "highlights",
        "--anonymize",
        "--limit",
        5,
        "-o",
        tmp_path / "made.jsonl",
    )
    assert list(entityrank.read_examples(tmp_path / "made.jsonl")) == news_dev[:5]


@pytest.mark.parametrize(
    "command", ["evaluate frequency", "predict frequency -o out", "extract --features frequency -o out"]
)
def test_a_bad_record_stops_the_run_or_is_counted(cli, flawed, tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    stopped = cli(*command.split(), flawed, status=2)
    assert stopped.out == ""
    assert stopped.err.splitlines()[-1].startswith(f"Error: {flawed}, line 2")
    assert list(tmp_path.iterdir()) == [flawed]
    assert "Skipped 2 bad record(s)" in cli(*command.split(), flawed, "--skip-bad").err


def test_skipped_records_are_in_the_json(cli, flawed):
    result = json.loads(cli("evaluate", "frequency", flawed, "--skip-bad", "--json").out)
    assert (result["questions"], result["skipped"]) == (2, 2)


def test_skipped_records_are_reported_when_a_limit_ends_make_cloze(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(
        "entityrank.synthetic.highlights._CASING_STORIES", 2
    )  # or it reads the whole sample ahead
    (tmp_path / "stories.jsonl").write_text("{broken\n" + STORIES.read_text())
    finished = cli(
        "make-cloze", tmp_path / "stories.jsonl", "--skip-bad", "--limit", 1, "-o", tmp_path / "out"
    )
    assert "Skipped 1 bad record(s)" in finished.err


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("evaluate absent {dev}", "is not a model file"),
        ("evaluate {table} {dev}", "is not a model file"),
        ("evaluate {dev} {dev}", "is not an entityrank model"),
        ("evaluate frequency absent.jsonl", "no such file"),
        ("evaluate frequency {dev} --format xml", "choose from"),
        ("evaluate frequency {dev} --jobs 0", "cannot be 0"),
        ("evaluate frequency {dev} --limit 0", "--limit"),
        ("evaluate {model} {dev} --pipeline absent", "not a spaCy pipeline"),
        ("predict frequency {dev} -o {dev}", "also an input"),
        ("predict {model} {dev} -o {model}", "also an input"),
        ("predict frequency {dev} -o {table}", "is a folder"),
        ("predict frequency {dev} -o {dev}/out", "dev.jsonl"),
        ("extract {dev} -o out --features absent", "not a feature set"),
        ("extract {dev} -o out --features absent.toml", "No such file"),
        ("extract {dev} -o out --like absent", "absent"),
        ("extract {dev} -o out --features frequency --valid-fraction 1", "under 1"),
        ("extract {dev} -o {dev} --features frequency", "is not a feature table"),
        ("train {dev} -o out", "is not a feature table"),
        ("train {table} -o {table}", "is a folder"),
        ("train {table} -o out --learner forest", "--learner"),
        ("train {table} -o out --leaves 1", "at least 2 leaves"),
        ("make-cloze absent.story -o out", "no such file"),
    ],
)
def test_bad_input_exits_with_2_and_a_message(cli, chen, tmp_path, monkeypatch, command, message):
    monkeypatch.chdir(tmp_path)
    finished = cli(*(word.format(**chen._asdict()) for word in command.split()), status=2)
    assert message in finished.err.partition("Error: ")[2]
    assert finished.out == ""
    assert list(tmp_path.iterdir()) == []


def test_version(cli):
    assert cli("--version").out == f"entityrank {version('entityrank')}\n"


def test_every_public_name_resolves():
    assert [getattr(entityrank, name).__name__ for name in entityrank.__all__] == entityrank.__all__
