#!/usr/bin/env bash
# Rebuild the shipped models cnn-classical and cnn-chen2016, and score them on the dev questions.
# A third argument names the steps to run: classical or chen2016.
source "$(dirname "$0")/steps.sh"

# Word vectors and counts gain from every story, and one question of each is enough to bring it in.
classical() {
    make_cnn_questions train-{1..6}
    [ -e cnn-stories.jsonl ] || zcat cnn-train-{1..6}.jsonl.gz | awk -F '"' '!seen[$8]++' > cnn-stories.jsonl
    make_output classical-words extract cnn-stories.jsonl --features "$ROOT/data_scripts/classical_words.toml" --jobs "$JOBS"
    make_output classical-table extract cnn-train-{1..3}.jsonl.gz --features classical --like classical-words --jobs "$JOBS"
    make_output cnn-classical.model train classical-table --learning-rate 0.07 --jobs "$JOBS"
}

chen2016() {
    make_cnn_questions train-1
    make_output chen-cnn extract cnn-train-1.jsonl.gz --features chen2016 --jobs "$JOBS"
    make_output cnn-chen2016.model train chen-cnn --jobs "$JOBS"
}

for step in ${3:-classical chen2016}; do
    "$step"
    cp "cnn-$step.model" "$ROOT/entityrank/models/"
    report "cnn-$step" "$CNN_DEV"
done
