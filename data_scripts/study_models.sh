#!/usr/bin/env bash
# The studies in docs/results.md and features/README.md.
# A third argument names one study: curve, settings, seeds, templates, gains, rivals or nouns.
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
    compare_on_cnn cnn-fast fast-25000-0.model fast-2500-0.model
}

settings() {
    train_small 25000 0
    make_output leaves-15.model train fast-25000-0 --leaves 15 --jobs "$JOBS"
    make_output leaves-255.model train fast-25000-0 --leaves 255 --jobs "$JOBS"
    make_output rate-0.15.model train fast-25000-0 --learning-rate 0.15 --jobs "$JOBS"
    make_output linear.model train fast-25000-0 --learner linear
    compare_on_cnn fast-25000-0.model leaves-15.model leaves-255.model rate-0.15.model linear.model
}

# Statistics, split and trees all change with the seed.
seeds() {
    for seed in 0 1 2; do
        train_small 25000 "$seed"
    done
    compare_on_cnn fast-25000-{0,1,2}.model
}

# Ablate on the first 12,000 questions of $2, with the statistics of the table $3, and score on $4.
ablate_templates() {
    local quick=(--valid "$4" --no-alone --seeds 1 --trees 70 --leaves 15 --learning-rate 0.2 --json)
    local sample=("$2" --like "$3" --limit 12000 --valid-fraction 0)
    make_output "$1-unlearnt" extract "${sample[@]}" --features "$ROOT/data_scripts/unlearnt.toml"
    make_output "$1-learnt" extract "${sample[@]}" --features full
    entityrank ablate "$1-unlearnt" "${quick[@]}"
    entityrank ablate "$1-learnt" "${quick[@]}" --only slot_model --only mention_model --only slot_model+mention_model
}

templates() {
    train_small 25000 0
    ablate_templates cnn cnn-train-1.jsonl.gz fast-25000-0 cnn-valid.jsonl.gz
    make_cbt_tenth
    make_output cbt-tenth extract cbt-tenth.jsonl --features fast --valid-fraction 0
    ablate_templates cbt cbt-tenth.jsonl cbt-tenth "$CBT_DEV"
}

# Do the gains hold away from the official development sets, and what do the trees add to the first stage?
gains() {
    make_output chen-cnn-small extract cnn-train-1.jsonl.gz --features chen2016 --limit 8000
    make_output chen-cnn-small.model train chen-cnn-small
    entityrank compare chen-cnn-small.model cnn cnn-fast --on cnn-valid.jsonl.gz --json
    run_script set_aside cbt-train.jsonl.gz cbt cbt-set-aside.jsonl cbt-seen.jsonl
    sed -n '1~20p' cbt-seen.jsonl > cbt-seen-sample.jsonl
    sed -n '1~5p' cbt-set-aside.jsonl > cbt-set-aside-sample.jsonl
    make_output chen-cbt-small extract cbt-seen-sample.jsonl --features chen2016
    make_output chen-cbt-small.model train chen-cbt-small
    entityrank compare chen-cbt-small.model cbt --on cbt-set-aside-sample.jsonl --json
    run_script first_stage cnn "$CNN_DEV" cnn-valid.jsonl.gz
    run_script first_stage cbt "$CBT_DEV"
}

# Would cnn and cbt gain from templates that their first stage cannot see?
rivals() {
    cat > rivals.toml <<'TOML'
extends = ["full"]
templates = ["competition", "word_order", "coreference"]
relative = ["competition.share", "competition.usually", "word_order.chain", "word_order.region"]
TOML
    make_cnn_questions train-{1..6}
    make_output cnn-rivals extract cnn-train-{1..6}.jsonl.gz --features rivals.toml --jobs "$JOBS"
    make_output cnn-rivals.model train cnn-rivals --jobs "$JOBS"
    for questions in "$CNN_DEV" cnn-valid.jsonl.gz; do
        entityrank compare cnn cnn-rivals.model --on "$questions" --json
    done
    make_output cbt-stories extract cbt-train.jsonl.gz --features stories --jobs "$JOBS"
    make_output cbt-stories.model train cbt-stories --jobs "$JOBS"
    make_output cbt-valid.jsonl.gz make-cloze "$DATA/cbt/cbt_valid.txt.gz" --style next-sentence
    for questions in "$CBT_DEV" cbt-valid.jsonl.gz; do
        entityrank compare cbt cbt-stories.model --on "$questions" --json
    done
}

nouns() {
    local style=(--style next-sentence --word-class noun)
    make_output cbt-train-noun.jsonl.gz make-cloze "$DATA/cbt/books-train.tar.xz" "${style[@]}" --limit 12000
    make_output cbt-valid-noun.jsonl.gz make-cloze "$DATA/cbt/cbt_valid.txt.gz" "${style[@]}"
    make_output cbt-noun extract cbt-train-noun.jsonl.gz --features fast --jobs "$JOBS"
    make_output cbt-noun.model train cbt-noun --jobs "$JOBS"
    entityrank compare cbt-noun.model frequency --on cbt-valid-noun.jsonl.gz --json
}

make_cnn_questions train-1 valid
make_cbt_questions
for study in ${3:-curve settings seeds templates gains rivals nouns}; do
    "$study"
done
