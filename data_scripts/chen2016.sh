#!/usr/bin/env bash
# Chen's eight templates and the three baselines, from stories and books to scores on official questions.
source "$(dirname "$0")/steps.sh"

make_cnn_questions train-1
make_output chen-cnn extract cnn-train-1.jsonl.gz --features chen2016 --jobs "$JOBS"
make_output chen-cnn-linear.model train chen-cnn --learner linear

make_cbt_questions
make_output chen-cbt extract cbt-train.jsonl.gz --features chen2016 --jobs "$JOBS"
make_output chen-cbt.model train chen-cbt --jobs "$JOBS"

for model in frequency exclusive-frequency word-distance chen-cnn-linear.model cnn-chen2016; do
    report "$model" "$CNN_DEV"
done
for model in frequency exclusive-frequency word-distance chen-cbt.model; do
    report "$model" "$CBT_DEV"
done
