#!/usr/bin/env bash
# Train each reader for minutes on one core, then compare them with the ranker: the figures of docs/neural.md.
# A third argument names the steps to run: any of the readers, compare, ensemble or rerank.
source "$(dirname "$0")/steps.sh"

train_reader() {
    local reader=$1 minutes=$2
    shift 2
    OMP_NUM_THREADS=1 make_output "$reader.model" neural train "$@" \
        --reader "$reader" --max-minutes "$minutes" --device cpu --checkpoint "$reader.checkpoint"
}

compare() {
    for reader in stanford-ar as attentive cas ga aoa; do
        echo "$reader: $(entityrank neural curve "$reader.model" | tail -n 1)"
    done
    entityrank compare exclusive-frequency {stanford-ar,as,attentive,cas}.model cnn --on "$CNN_DEV" --json
    entityrank compare exclusive-frequency {ga,aoa}.model cbt --on "$CBT_DEV" --json
}

# Weights are tuned on other questions than those scored.
ensemble() {
    make_cnn_questions valid
    zcat cnn-valid.jsonl.gz | sed -n '1~3p' > cnn-valid-third.jsonl
    make_output ensemble.model ensemble cnn {stanford-ar,as}.model --valid cnn-valid-third.jsonl
    entityrank compare cnn ensemble.model --on "$CNN_DEV" --json
}

rerank() {
    zcat "$CBT_DEV" | sed -n '1,22000p' > cbt-first-half.txt
    zcat "$CBT_DEV" | sed -n '22001,$p' > cbt-second-half.txt
    make_output reranked.model rerank aoa.model cbt-third.jsonl --valid cbt-first-half.txt
    entityrank compare aoa.model reranked.model --on cbt-second-half.txt --json
}

for step in ${3:-cas stanford-ar as attentive ga aoa compare ensemble rerank}; do
    case $step in
        stanford-ar | as)
            make_cnn_questions train-{1..6}
            train_reader "$step" 45 cnn-train-{1..6}.jsonl.gz
            ;;
        attentive | cas)
            make_cnn_questions train-{1,2}
            train_reader "$step" 10 cnn-train-{1,2}.jsonl.gz
            ;;
        ga | aoa)
            make_cbt_questions
            zcat cbt-train.jsonl.gz | sed -n '1~3p' > cbt-third.jsonl
            train_reader "$step" 10 cbt-third.jsonl
            ;;
        *) "$step" ;;
    esac
done
