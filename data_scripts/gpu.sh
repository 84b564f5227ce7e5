#!/usr/bin/env bash
# Train a reader for ten minutes on a GPU, and score it on CNN dev: gpu.sh FOLDER [READER] [DEVICE] [MINUTES].
#
# FOLDER holds cnn-train-*.jsonl.gz, which classical.sh makes on any machine, and dev-questions.tgz. From a clone, this
# needs only: pip install torch safetensors numpy typer rich xopen charset-normalizer lazy-loader platformdirs
set -euo pipefail

PYTHONPATH=$(realpath "$(dirname "$0")/..")
export PYTHONPATH
cd "${1:?usage: $0 FOLDER [READER] [DEVICE] [MINUTES]}"
READER=${2:-stanford-ar}

# The best check is chosen on the dev questions, so the figure to report is the last check's.
python -m entityrank neural train cnn-train-*.jsonl.gz --valid dev-questions.tgz --reader "$READER" --preset gpu \
    --device "${3:-cuda}" --max-minutes "${4:-10}" -o "$READER-gpu.model"
python -m entityrank neural curve "$READER-gpu.model"
