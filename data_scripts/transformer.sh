#!/usr/bin/env bash
# Rebuild the shipped model wh-transformer on wh's phrase network, and measure it for docs/results.md.
# A third argument names the steps to run.
source "$(dirname "$0")/steps.sh"

# evenly COUNT: so many lines, evenly spaced.
evenly() {
    awk -v count="$1" '{ lines[NR] = $0 } END { for (n = 0; n < count && n < NR; n++) print lines[1 + int(n * (NR > count ? NR / count : 1))] }'
}

# sample_of PART COUNT: so many questions from each source, and twice as many synthetic ones. None is SQuAD's: the
# readers were tuned on it, so the trees would trust them too much.
sample_of() {
    for source in fairy_tales highlights papers qamr searches tables synthetic; do
        grep "\"source\": \"$source\"" "wh-$1.jsonl" | evenly "$([ $source = synthetic ] && echo $((2 * $2)) || echo "$2")"
    done > "wh-transformer-$1.jsonl"
}

build() {
    bash "$ROOT/data_scripts/squad.sh" "$DATA" . network
    sample_of trees 140
    sample_of confidence 50
    make_output wh-transformer-table extract wh-transformer-trees.jsonl --features wh-transformer \
        --like wh-network.model --jobs "$JOBS"
    make_output wh-transformer-trees.model train wh-transformer-table --leaves 8 --jobs "$JOBS"
    run_script fit_answerability wh-transformer-{trees.model,confidence.jsonl} "$DATA/documents" \
        wh-transformer{.model,-folds.json}
    cp wh-transformer.model "$ROOT/entityrank/models/"
}

# After `build`: each file is scored by a no-answer score that did not see it.
own_words() {
    run_script documents_dev "$DATA/documents" --model wh-transformer --folds wh-transformer-folds.json --final
}

# After `build`, here and in squad.sh.
peer() {
    run_script against_transformer "$DATA/documents" wh=wh-folds.json wh-transformer=wh-transformer-folds.json
}

score() {
    for questions in squad/dev-v1.1.json.gz qa/reddit.json.xz; do
        run_script sample "$DATA/$questions" 300 sample.jsonl
        report wh-transformer sample.jsonl
    done
}

for step in ${3:-build own_words peer score}; do
    "$step"
done
