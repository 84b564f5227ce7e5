#!/usr/bin/env bash
# Rebuild the shipped model wh, and measure it for docs/ask.md. SQuAD's dev set is the test: choose nothing by it.
# A third argument names the steps to run: build, score, coverage or collection.
source "$(dirname "$0")/steps.sh"

TRAIN=$DATA/squad/train-part-v1.1.json.gz
TEST=$DATA/squad/dev-v1.1.json.gz

build() {
    make_output wh-table extract "$TRAIN" --features wh --like cnn-fast --tune --valid-fraction 0.15 --jobs "$JOBS"
    train_and_calibrate wh "$TRAIN"
    cp wh.model "$ROOT/entityrank/models/"
}

score() {
    run_script found_answers wh "$TEST"
}

coverage() {
    run_script answered_share wh "$TEST" 700
}

collection() {
    run_script collection "$TEST" 500
}

for step in ${3:-build score coverage collection}; do
    "$step"
done
