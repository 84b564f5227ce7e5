#!/usr/bin/env bash
# Rebuild the shipped models wh and wh-transformer, and measure them for docs/ask.md.
# SQuAD's dev set is the test: choose nothing by it. A third argument names the steps to run.
source "$(dirname "$0")/steps.sh"

TEST=$DATA/squad/dev-v1.1.json.gz

network() {
    [ -e wh-words.model ] || run_script word_vectors "$DATA" wh-words.model
    [ -e wh-trees.jsonl ] || run_script wh_questions "$DATA" wh-network.jsonl wh-trees.jsonl
    [ -e wh-network.model ] || run_script tune_components wh-network.jsonl wh wh-words.model wh-network.model "$JOBS"
}

build() {
    network
    make_output wh-table extract wh-trees.jsonl --features wh --like wh-network.model --jobs "$JOBS"
    make_output wh-trees.model train wh-table --jobs "$JOBS"
}

for step in ${3:-build}; do
    "$step"
done
