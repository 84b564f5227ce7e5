#!/usr/bin/env bash
# Rebuild the shipped models wh and wh-transformer, and measure them for docs/ask.md.
# SQuAD's dev set is the test: choose nothing by it. A third argument names the steps to run.
source "$(dirname "$0")/steps.sh"

TEST=$DATA/squad/dev-v1.1.json.gz

network() {
    [ -e wh-words.model ] || run_script word_vectors "$DATA" wh-words.model
    [ -e wh-confidence.jsonl ] || run_script wh_questions "$DATA" wh-{network,trees,confidence}.jsonl
    [ -e wh-network.model ] || run_script tune_components wh-network.jsonl wh wh-words.model wh-network.model "$JOBS"
}

# finish NAME TREES CONFIDENCE
finish() {
    make_output "$1-table" extract "$2" --features "$1" --like wh-network.model --jobs "$JOBS"
    make_output "$1-trees.model" train "$1-table" --jobs "$JOBS"
    run_script fit_answerability "$1-trees.model" "$3" "$DATA/documents" "$1.model" "$1-folds.json"
    cp "$1.model" "$ROOT/entityrank/models/"
}

build() {
    network
    finish wh wh-trees.jsonl wh-confidence.jsonl
}

# The reader has seen SQuAD's training questions, so the trees would trust it too much on them.
build_transformer() {
    network
    for part in trees confidence; do
        grep -v '"source": "squad"' "wh-$part.jsonl" > "wh-transformer-$part.jsonl"
    done
    finish wh-transformer wh-transformer-{trees,confidence}.jsonl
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

score_transformer() {
    for questions in "$TEST" "$DATA/qa/reddit.json.xz"; do
        run_script sample "$questions" 1000 sample.jsonl
        report wh-transformer sample.jsonl
    done
}

abstaining() {
    run_script sample "$DATA/squad/dev-v2.0-rebuilt.json.xz" 1000 sample.jsonl
    report wh sample.jsonl
}

documents() {
    run_script against_transformer "$DATA/documents" wh-transformer
}

coverage() {
    run_script answered_share wh "$TEST" 700
}

collection() {
    run_script collection "$TEST" 500
}

for step in ${3:-build build_transformer own_words subjects score score_transformer abstaining documents coverage collection}; do
    "$step"
done
