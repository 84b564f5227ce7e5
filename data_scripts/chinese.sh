#!/usr/bin/env bash
# Rebuild the shipped models zh and zh-wh, and score them. Choose nothing by CMRC 2017, or by CMRC 2018's dev set.
# A third argument names the steps to run: build, score, build_wh or score_wh.
source "$(dirname "$0")/steps.sh"

build() {
    [ -e zh-train.jsonl.gz ] || run_script chinese_questions "$DATA" zh-train.jsonl.gz
    make_output zh-table extract zh-train.jsonl.gz --features words --jobs "$JOBS"
    train_and_calibrate zh zh-train.jsonl.gz
    cp zh.model "$ROOT/entityrank/models/"
    grep '"id": "human' zh-set-aside.jsonl > zh-dev.jsonl
    report zh zh-dev.jsonl
}

build_wh() {
    [ -e zh-wh-train.jsonl ] || run_script chinese_wh_questions "$DATA"/chinese/cmrc2018/*train* zh-wh-train.jsonl
    make_output cmrc-table extract zh-wh-train.jsonl --features zh-wh --jobs "$JOBS"
    train_and_calibrate cmrc zh-wh-train.jsonl
    # A short second phase teaches the first stage everyday questions, among some of the earlier ones.
    run_script synthetic_chinese zh-events.jsonl 1000
    run_script set_aside zh-wh-train.jsonl cmrc.model zh-wh-set-aside.jsonl zh-wh-seen.jsonl
    sed -n '1~6p' zh-wh-seen.jsonl | cat - zh-events.jsonl > zh-second.jsonl
    [ -e zh-wh.model ] || run_script tune_components zh-second.jsonl zh-wh cmrc.model zh-wh.model "$JOBS"
    cp zh-wh.model "$ROOT/entityrank/models/"
    report zh-wh zh-wh-set-aside.jsonl
}

score_wh() {
    report zh-wh "$DATA"/chinese/cmrc2018/*dev*
}

# The first 500 questions guided the training text, so the others are the cleaner test.
score() {
    awk '/^<qid/ && ++seen == 500 {rest = 1; next} rest' "$DATA/chinese/cmrc2017/cloze.valid.doc_query" > cloze.rest.doc_query
    tail -n +501 "$DATA/chinese/cmrc2017/cloze.valid.answer" > cloze.rest.answer
    report zh cloze.rest.doc_query
    for track in cloze user; do
        entityrank compare frequency zh --on "$DATA/chinese/cmrc2017/$track.valid.doc_query" --json
    done
}

for step in ${3:-build score build_wh score_wh}; do
    "$step"
done
