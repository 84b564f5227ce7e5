import logging
import time

from entityrank._runtime import progress


def test_extract_logs_each_stage_where_there_is_no_terminal(cli, chen, tmp_path):
    lines = cli("extract", chen.dev, "--features", "frequency", "-o", tmp_path / "table").err.splitlines()
    assert lines.index("Reading") < lines.index("Extracting")


def test_a_long_stage_logs_how_far_it_is(caplog, monkeypatch):
    monkeypatch.setattr(progress, "_LOG_SECONDS", 0.01)
    caplog.set_level(logging.INFO, "entityrank")
    with progress.showing_progress(), progress.bar("Counting", 5000) as advance:
        advance(1200)
        for _ in range(3000):
            if "1,200" in caplog.text:
                break
            time.sleep(0.01)
    assert "Counting: 1,200 of 5,000 after 0:00:" in caplog.text


def test_escape_codes_in_names_are_spelled_out(cli, tmp_path):
    bad = tmp_path / "\x1b[2J.jsonl"
    bad.write_text('{"passage": "Ada left.", "\\u001b]0;": 1}\n')
    for arguments in ([bad], [bad, "--skip-bad"], [tmp_path / "\x1b[2Jmissing"]):
        err = cli("predict", "frequency", *arguments, status=2).err
        assert "\x1b" not in err and r"\x1b[2J" in err
