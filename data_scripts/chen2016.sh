#!/usr/bin/env bash
# Chen's eight templates and the three baselines, on official questions.
# A third argument names the steps to run: baselines, ablate or books.
source "$(dirname "$0")/steps.sh"

baselines() {
    for questions in "$CNN_DEV" "$CBT_DEV"; do
        entityrank compare frequency exclusive-frequency word-distance --on "$questions" --table csv
    done
}

ablate() {
    make_cnn_questions train-1
    make_output chen-cnn extract cnn-train-1.jsonl.gz --limit 14000 --features chen2016 --jobs "$JOBS"
    run_script ablation "$DATA" chen-cnn
}

books() {
    make_cbt_questions
    make_output chen-cbt extract cbt-train.jsonl.gz --features chen2016 --jobs "$JOBS"
    make_output chen-cbt.model train chen-cbt --jobs "$JOBS"
    report chen-cbt.model "$CBT_DEV"
}

for step in ${3:-baselines ablate books}; do
    "$step"
done
