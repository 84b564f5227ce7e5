#!/usr/bin/env bash
# Rebuild the shipped models cnn-chen2016 and cnn-classical, and score them on the dev questions.
source "$(dirname "$0")/steps.sh"

make_cnn_questions train-{1,2}
make_output classical-table extract cnn-train-{1,2}.jsonl.gz --features classical --like cnn --jobs "$JOBS"
make_output cnn-classical.model train classical-table --jobs "$JOBS"
