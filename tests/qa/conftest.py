import re
import subprocess
import sys
from contextlib import contextmanager

import pytest


@pytest.fixture(scope="session")
def serving():
    """Run `entityrank serve` on loopback, and give its port."""

    @contextmanager
    def serve(*arguments):
        command = [sys.executable, "-m", "entityrank", "serve", *arguments, "--port", "0"]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
            try:
                yield next(
                    int(found[1]) for line in server.stderr if (found := re.search(r"127.0.0.1:(\d+)/", line))
                )
            finally:
                server.terminate()
            assert "Traceback" not in server.stderr.read()

    return serve


@pytest.fixture(scope="session")
def reports(tmp_path_factory, pdf_of):
    """A folder with one fact in each kind of document."""
    folder = tmp_path_factory.mktemp("reports")
    files = {
        "deal.txt": "The Harlow Group agreed to buy the airline on Tuesday. Norvik Holdings withdrew its bid.",
        "minutes.md": "# Minutes\n\n- **Priya Nair** will send the budget.\n- Callum Reid will book the venue.\n",
        "page.html": "<script>Max painted the bridge</script><p>Ines Duarte painted the bridge. Tom Berg watched.",
        "staff.csv": "Name;Note\nAnn Lee;Ann Lee repaired the turbine.\nBob Roe;Bob Roe counted the sheep.\n",
        "log.jsonl": '{"id": 17, "text": "Mara Quill renewed the certificate. Dev Anand was asleep."}\n',
    }
    for name, text in files.items():
        (folder / name).write_text(text)
    (folder / "survey.pdf").write_bytes(
        pdf_of("Rui Matos drew the map.", "Edith Marlowe discovered the orchid.")
    )
    return folder
