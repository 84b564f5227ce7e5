#!/usr/bin/env bash
# Rebuild the shipped model wh, and measure it for docs/results.md.
# SQuAD's dev set is the test: choose nothing by it. A third argument names the steps to run.
source "$(dirname "$0")/steps.sh"

TEST=$DATA/squad/dev-v1.1.json.gz

network() {
    [ -e wh-words.model ] || run_script word_vectors "$DATA" wh-words.model
    [ -e wh-confidence.jsonl ] || run_script wh_questions "$DATA" wh-{network,trees,confidence}.jsonl
    [ -e wh-network.model ] || run_script tune_components wh-network.jsonl wh wh-words.model wh-network.model "$JOBS"
}

build() {
    network
    run_script synthetic_events wh-events.jsonl 700 0
    for part in trees events; do
        make_output "wh-$part-table" extract "wh-$part.jsonl" --features wh --like wh-network.model --jobs "$JOBS"
    done
    [ -e wh-trees.model ] || run_script wh_trees wh-trees.model wh-{trees,events}-table
    run_script synthetic_events wh-events.jsonl 500 1 0.3
    cat wh-{confidence,events}.jsonl > wh-lessons.jsonl
    run_script fit_answerability wh-trees.model wh-lessons.jsonl "$DATA/documents" wh.model wh-folds.json
    cp wh.model "$ROOT/entityrank/models/"
}

# After `build`: each file is scored by a no-answer score that did not see it.
own_words() {
    run_script documents_dev "$DATA/documents" --folds wh-folds.json --final
}

subjects() {
    run_script named_subjects "$DATA/fields" test
}

score() {
    report wh "$TEST"
    report wh "$DATA/qa/reddit.json.xz"
}

abstaining() {
    run_script sample "$DATA/squad/dev-v2.0-rebuilt.json.xz" 1000 sample.jsonl
    report wh sample.jsonl --no-answer-threshold 0.5
}

coverage() {
    run_script answered_share wh "$TEST" 700
}

collection() {
    run_script collection "$TEST" 500
}

for step in ${3:-build own_words subjects score abstaining coverage collection}; do
    "$step"
done
