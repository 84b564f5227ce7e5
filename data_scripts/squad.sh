#!/usr/bin/env bash
# Rebuild the shipped models wh and wh-transformer, and measure them for docs/ask.md.
# SQuAD's dev set is the test: choose nothing by it. A third argument names the steps to run.
source "$(dirname "$0")/steps.sh"

TEST=$DATA/squad/dev-v1.1.json.gz

# Two short later phases add rare kinds of sentence, among enough earlier questions to keep what was learnt.
network() {
    [ -e wh-words.model ] || run_script word_vectors "$DATA" wh-words.model
    [ -e wh-held-out.jsonl ] || run_script wh_questions "$DATA" wh-network.jsonl wh-held-out.jsonl
    [ -e wh-base.model ] || run_script tune_components wh-network.jsonl wh wh-words.model wh-base.model "$JOBS"
    run_script synthetic_sentences wh-sentences.jsonl 2000 0
    head -n 2000 wh-network.jsonl | paste -d '\n' - wh-sentences.jsonl > wh-second.jsonl
    [ -e wh-second.model ] || run_script tune_components wh-second.jsonl wh wh-base.model wh-second.model "$JOBS"
    run_script synthetic_contrasts wh-contrasts.jsonl 4500 0
    paste -d '\n' <(sed -n 2001,6500p wh-network.jsonl) wh-contrasts.jsonl \
        <(sed -n 6501,10400p wh-network.jsonl; head -n 600 wh-sentences.jsonl) > wh-third.jsonl
    [ -e wh-network.model ] || run_script tune_components wh-third.jsonl wh wh-second.model wh-network.model "$JOBS"
    run_script synthetic_sentences wh-sentences.jsonl 200 1
    run_script synthetic_contrasts wh-contrasts.jsonl 400 1
    head -n -800 wh-held-out.jsonl | cat wh-{sentences,contrasts}.jsonl - > wh-trees.jsonl
    tail -n 800 wh-held-out.jsonl > wh-calibration.jsonl
}

# finish NAME TREES CALIBRATION. It prints the cross-validated figures on the dev documents.
finish() {
    make_output "$1-table" extract "$2" --features "$1" --like wh-network.model --jobs "$JOBS"
    make_output "$1-trees.model" train "$1-table" --jobs "$JOBS"
    run_script fit_answerability "$1-trees.model" "$3" "$DATA/documents" "$1.model"
    cp "$1.model" "$ROOT/entityrank/models/"
}

build() {
    network
    finish wh wh-trees.jsonl wh-calibration.jsonl
}

# The reader has seen SQuAD's training questions, so the trees would trust it too much on them.
build_transformer() {
    network
    for part in trees calibration; do
        grep -v '"source": "squad"' "wh-$part.jsonl" > "wh-transformer-$part.jsonl"
    done
    finish wh-transformer wh-transformer-{trees,calibration}.jsonl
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

adapt() {
    run_script adapting "$DATA/documents"
}

collection() {
    run_script collection "$TEST" 500
}

for step in ${3:-build build_transformer score score_transformer abstaining documents coverage adapt collection}; do
    "$step"
done
