#!/usr/bin/env bash
# Rebuild the shipped model zh from the Children's Fairy Tale files, and score it. Choose nothing by CMRC 2017.
# A third argument names the steps to run: build or score.
source "$(dirname "$0")/steps.sh"

build() {
    [ -e zh-train.jsonl.gz ] || run_script chinese_questions "$DATA" zh-train.jsonl.gz
    make_output zh-table extract zh-train.jsonl.gz --features words --jobs "$JOBS"
    train_and_calibrate zh zh-train.jsonl.gz
    cp zh.model "$ROOT/entityrank/models/"
    grep '"id": "human' zh-set-aside.jsonl > zh-dev.jsonl
    report zh zh-dev.jsonl
}

score() {
    for track in cloze user; do
        entityrank compare frequency zh --on "$DATA/chinese/cmrc2017/$track.valid.doc_query" --json
    done
}

for step in ${3:-build score}; do
    "$step"
done
