"""A checkpoint of every released format version resumes, and ends as it did then.

`python tests/compatibility/test_checkpoints.py FOLDER` writes one into a new version's folder.
"""

import json
import shutil
import sys
import tempfile
from pathlib import Path
from random import Random

import pytest

from entityrank import Example, NeuralReader

pytestmark = pytest.mark.slow

HERE = Path(__file__).parent
VERBS = ["sang", "ran", "slept", "won", "left", "spoke"]
SETTINGS = {"hidden_size": 4, "embedding_size": 4, "unknown_words": 2, "validation_fraction": 0.3}


def questions():
    """Enough for some groups to be held out, which resuming must choose again. Some groups share a passage."""
    random = Random(0)
    for story in range(120):
        verbs = random.sample(VERBS, 3)
        passage = " ".join(f"@entity{number} {verb} ." for number, verb in enumerate(verbs))
        for number, verb in enumerate(verbs):
            yield Example(
                passage, f"@placeholder {verb}", group=f"{story}", answers=f"@entity{number}", tokenized=True
            )


def train(checkpoint, epochs):
    reader = NeuralReader(settings=SETTINGS | {"epochs": epochs}, checkpoint=checkpoint, device="cpu")
    return reader.fit(list(questions()))


def resumed(folder, scratch):
    reader = train(shutil.copy(folder / "reader.checkpoint", scratch), epochs=3)
    curve = [check[key] for check in reader.curve_ for key in ("questions", "loss")]
    chances = [chance for each in reader.rank(list(questions())[:3]) for chance in each.probabilities]
    # Starting afresh would end the same, but its first check would come at another time.
    return [reader.curve_[0]["minutes"] * 1e6, *curve, *chances]


@pytest.mark.parametrize("folder", sorted(HERE.glob("version-*")), ids=lambda folder: folder.name)
def test_a_checkpoint_resumes(folder, tmp_path):
    expected = json.loads((folder / "resumed.json").read_bytes())
    assert resumed(folder, tmp_path) == pytest.approx(expected, abs=5e-4)


def write_checkpoint(folder):
    train(folder / "reader.checkpoint", epochs=1)
    with tempfile.TemporaryDirectory() as scratch:
        (folder / "resumed.json").write_text(json.dumps(resumed(folder, scratch)))


if __name__ == "__main__":
    write_checkpoint(Path(sys.argv[1]))
