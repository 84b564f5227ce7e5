#!/usr/bin/env bash
# Rebuild the shipped models cnn, cnn-fast and cbt, and score them. Choose nothing by the test sets.
# A third argument names the steps to run: build, score or score_test.
source "$(dirname "$0")/steps.sh"

build() {
    make_cnn_questions train-{1..6}
    make_output cnn-full extract cnn-train-{1..6}.jsonl.gz --features full --jobs "$JOBS"
    make_output cnn.model train cnn-full --jobs "$JOBS"
    make_output cnn-fast extract cnn-train-{1..6}.jsonl.gz --features fast --like cnn-full --jobs "$JOBS"
    make_output cnn-fast.model train cnn-fast --jobs "$JOBS"

    make_cbt_questions
    make_output cbt-full extract cbt-train.jsonl.gz --features full --jobs "$JOBS"
    make_output cbt.model train cbt-full --jobs "$JOBS"
    cp cnn.model cnn-fast.model cbt.model "$ROOT/entityrank/models/"
}

score() {
    make_cnn_questions valid
    for model in cnn cnn-fast; do
        for questions in "$CNN_DEV" cnn-valid.jsonl.gz "$DATA/dailymail/questions.tgz"; do
            report "$model" "$questions"
        done
    done
    report cbt "$CBT_DEV"
}

score_test() {
    for model in cnn cnn-fast cnn-classical cnn-chen2016 cnn-stanford-ar; do
        report "$model" "${CNN_TEST[@]}"
    done
    report cbt "$DATA/cbt/cbtest_NE_test_2500ex.txt.gz"
}

for step in ${3:-build score score_test}; do
    "$step"
done
