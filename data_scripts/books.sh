#!/usr/bin/env bash
# Rebuild the shipped model books. A third argument names the steps to run: build or score.
source "$(dirname "$0")/steps.sh"

make_questions() {
    for part in "$@"; do
        [ -e "$part.jsonl" ] || run_script books_questions "$DATA" "$part" -o "$part.jsonl"
    done
}

# The first stage learns from the books that cbt saw, and the trees from the others and from LAMBADA.
build() {
    make_questions lambada-train any-word
    make_output last-word.jsonl make-cloze "$DATA/cbt/books-train.tar.xz" --style last-word
    cat last-word.jsonl any-word.jsonl > books-all.jsonl
    [ -e books-seen.jsonl ] || run_script set_aside books-all.jsonl cbt books-unseen.jsonl books-seen.jsonl
    [ -e books-network.model ] || run_script tune_components books-seen.jsonl fast cbt books-network.model "$JOBS"
    sed -n '1~3p' books-unseen.jsonl > books-third.jsonl
    make_output books-table extract lambada-train.jsonl books-third.jsonl --features books \
        --like books-network.model --tune --valid-fraction 0.15 --jobs "$JOBS"
    make_output books.model train books-table --jobs "$JOBS"
    cp books.model "$ROOT/entityrank/models/"
}

score() {
    make_questions lambada-held-out any-word-valid
    report books lambada-held-out.jsonl
    report books any-word-valid.jsonl
}

for step in ${3:-build score}; do
    "$step"
done
