#!/usr/bin/env bash
# The studies in docs/results.md and features/README.md. Run chen2016.sh and build_models.sh first.
# A third argument names one study: curve, settings, seeds, templates, gains or nouns.
source "$(dirname "$0")/steps.sh"

# The whole of `fast`, statistics and trees, on the first $1 questions with seed $2.
train_small() {
    make_output "fast-$1-$2" extract cnn-train-1.jsonl.gz --features fast --limit "$1" --seed "$2" --jobs "$JOBS"
    make_output "fast-$1-$2.model" train "fast-$1-$2" --seed "$2" --jobs "$JOBS"
}

compare_on_cnn() {
    for questions in "$CNN_DEV" cnn-valid.jsonl.gz; do
        entityrank compare "$@" --on "$questions" --json
    done
}

curve() {
    train_small 2500 0
    train_small 25000 0
    compare_on_cnn cnn-fast.model fast-25000-0.model fast-2500-0.model
}

settings() {
    train_small 25000 0
    make_output leaves-15.model train fast-25000-0 --leaves 15 --jobs "$JOBS"
    make_output leaves-255.model train fast-25000-0 --leaves 255 --jobs "$JOBS"
    make_output rate-0.15.model train fast-25000-0 --learning-rate 0.15 --jobs "$JOBS"
    make_output linear.model train fast-25000-0 --learner linear
    compare_on_cnn fast-25000-0.model leaves-15.model leaves-255.model rate-0.15.model linear.model
}

seeds() {
    for seed in 1 2; do
        make_output "cnn-$seed.model" train cnn-full --seed "$seed" --jobs "$JOBS"
        make_output "cbt-$seed.model" train cbt-full --seed "$seed" --jobs "$JOBS"
    done
    entityrank compare cbt.model cbt-{1,2}.model --on "$CBT_DEV" --json
    compare_on_cnn cnn.model cnn-{1,2}.model
}

templates() {
    local quick=(--no-alone --trees 70 --leaves 15 --learning-rate 0.2 --train-limit 12000 --json)
    local unlearnt=(--features "$ROOT/data_scripts/unlearnt.toml" --limit 12000 --valid-fraction 0)
    zcat cbt-train.jsonl.gz | sed -n '1~10p' > cbt-tenth.jsonl
    make_output cnn-unlearnt extract cnn-train-1.jsonl.gz --like cnn-full "${unlearnt[@]}"
    make_output cbt-unlearnt extract cbt-tenth.jsonl --like cbt-full "${unlearnt[@]}"
    entityrank ablate cnn-unlearnt --valid cnn-valid.jsonl.gz "${quick[@]}"
    entityrank ablate cbt-unlearnt --valid "$CBT_DEV" "${quick[@]}"
    local learnt=(--only slot_model --only mention_model --only slot_model+mention_model)
    entityrank ablate cnn-full --valid cnn-valid.jsonl.gz "${quick[@]}" "${learnt[@]}"
    entityrank ablate cbt-full --valid "$CBT_DEV" "${quick[@]}" "${learnt[@]}"
}

# Do the gains hold away from the official development sets, and what do the trees add to the first stage?
gains() {
    compare_on_cnn cnn.model cnn-fast.model chen-cnn.model
    python "$ROOT/data_scripts/set_aside.py" cbt-full cbt-train.jsonl.gz cbt-set-aside.jsonl.gz
    entityrank compare cbt.model chen-cbt.model --on cbt-set-aside.jsonl.gz --json
    python "$ROOT/data_scripts/first_stage.py" cnn.model "$CNN_DEV" cnn-valid.jsonl.gz
    python "$ROOT/data_scripts/first_stage.py" cbt.model "$CBT_DEV"
}

nouns() {
    local style=(--style next-sentence --word-class noun)
    make_output cbt-train-noun.jsonl.gz make-cloze "$DATA/cbt/books-train.tar.xz" "${style[@]}" --limit 12000
    make_output cbt-valid-noun.jsonl.gz make-cloze "$DATA/cbt/cbt_valid.txt.gz" "${style[@]}"
    make_output cbt-noun extract cbt-train-noun.jsonl.gz --features fast --jobs "$JOBS"
    make_output cbt-noun.model train cbt-noun --jobs "$JOBS"
    entityrank compare cbt-noun.model frequency --on cbt-valid-noun.jsonl.gz --json
}

for study in ${3:-curve settings seeds templates gains nouns}; do
    "$study"
done
