"""Run every notebook on the public data, and save it with a seal: regenerate.py [NOTEBOOK...].

The seal is a digest of the code and of the outputs that it made, so a test can tell if either was changed alone.
"""

import json
import os
import shutil
import sys
import tempfile
from hashlib import sha256
from pathlib import Path
from typing import Any

import nbclient
import nbformat

FOLDER = Path(__file__).parent


def seal_of(notebook: Any) -> str:
    cells = [(cell.source, cell.outputs) for cell in notebook.cells if cell.cell_type == "code"]
    helper = (FOLDER / "questions.py").read_text("utf-8")
    return sha256(json.dumps([cells, helper], sort_keys=True).encode()).hexdigest()


def executed(path: Path) -> Any:
    """It runs outside the clone, as a user's copy would."""
    with tempfile.TemporaryDirectory() as folder:
        shutil.copy(FOLDER / "questions.py", folder)
        notebook = nbformat.read(path, 4)
        return nbclient.execute(notebook, cwd=folder, record_timing=False, coalesce_streams=True)


def main(*names: str) -> None:
    if not Path(os.environ.get("ENTITYRANK_DATA", ""), "cnn").is_dir():
        sys.exit("set ENTITYRANK_DATA to the folder of public data sets")
    os.environ["ENTITYRANK_DATA"] = str(Path(os.environ["ENTITYRANK_DATA"]).resolve())
    for path in map(Path, names) if names else sorted(FOLDER.glob("*.ipynb")):
        notebook = executed(path)
        notebook.metadata["seal"] = seal_of(notebook)
        nbformat.write(notebook, path)
        print(f"Wrote {path}")


if __name__ == "__main__":
    main(*sys.argv[1:])
