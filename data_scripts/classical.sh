#!/usr/bin/env bash
# Rebuild the shipped models cnn-classical and cnn-chen2016, and score them on the dev questions.
source "$(dirname "$0")/steps.sh"

# Word vectors and counts gain from every story, and one question of each is enough to bring it in.
make_cnn_questions train-{1..6}
[ -e cnn-stories.jsonl ] || zcat cnn-train-{1..6}.jsonl.gz | awk -F '"' '!seen[$8]++' > cnn-stories.jsonl
make_output classical-words extract cnn-stories.jsonl --features "$ROOT/data_scripts/classical_words.toml" --jobs "$JOBS"
make_output classical-table extract cnn-train-{1..3}.jsonl.gz --features classical --like classical-words --jobs "$JOBS"
make_output cnn-classical.model train classical-table --learning-rate 0.07 --jobs "$JOBS"

make_output chen-cnn extract cnn-train-1.jsonl.gz --features chen2016 --jobs "$JOBS"
make_output cnn-chen2016.model train chen-cnn --jobs "$JOBS"

for model in cnn-classical cnn-chen2016; do
    cp "$model.model" "$ROOT/entityrank/models/"
    report "$model" "$CNN_DEV"
done
