#!/usr/bin/env bash
# Rebuild the shipped models cnn, cnn-fast and cbt, and score them. Choose nothing by the test sample.
source "$(dirname "$0")/steps.sh"

make_cnn_questions train-{1..6} valid
make_output cnn-full extract cnn-train-{1..6}.jsonl.gz --features full --jobs "$JOBS"
make_output cnn.model train cnn-full --jobs "$JOBS"
make_output cnn-fast extract cnn-train-{1..6}.jsonl.gz --features fast --like cnn-full --jobs "$JOBS"
make_output cnn-fast.model train cnn-fast --jobs "$JOBS"

make_cbt_questions
make_output cbt-full extract cbt-train.jsonl.gz --features full --jobs "$JOBS"
make_output cbt.model train cbt-full --jobs "$JOBS"

cp cnn.model cnn-fast.model cbt.model "$ROOT/entityrank/models/"
for model in cnn cnn-fast; do
    for questions in "$CNN_DEV" cnn-valid.jsonl.gz "$DATA/dailymail/questions.tgz" "$DATA/cnn/test-sample.txt"; do
        report "$model" "$questions"
    done
done
report cbt "$CBT_DEV"
