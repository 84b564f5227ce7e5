#!/usr/bin/env bash
# Rebuild the shipped model news, and measure it for docs/results.md.
# A third argument names the steps to run: build, score, coverage or adapt.
source "$(dirname "$0")/steps.sh"

make_questions() {
    for part in "$@"; do
        [ -e "news-$part.jsonl.gz" ] || run_script news_questions "$DATA" "$part" -o "news-$part.jsonl.gz"
    done
}

build() {
    make_questions train
    make_output news-table extract news-train.jsonl.gz --features news --like cnn-fast --tune --jobs "$JOBS"
    train_and_calibrate news news-train.jsonl.gz
    cp news.model "$ROOT/entityrank/models/"
}

score() {
    make_questions named-dev lower-dev raw-valid
    run_script found_answers news news-{named-dev,lower-dev,raw-valid}.jsonl.gz
}

coverage() {
    make_questions named-dev
    run_script answered_share news news-named-dev.jsonl.gz 719
}

# The guide's three commands, on a sample of the books.
adapt() {
    make_cbt_tenth
    make_output adapted-table extract cbt-tenth.jsonl --like news --tune --jobs "$JOBS"
    make_output adapted.model train adapted-table --jobs "$JOBS"
    entityrank compare news adapted.model --on "$CBT_DEV" --json
}

for step in ${3:-build score coverage adapt}; do
    "$step"
done
