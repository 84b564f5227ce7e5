#!/usr/bin/env bash
# Train each reader for minutes on one core, then compare them with the ranker: the figures of docs/results.md.
# A third argument names the steps to run: any of the readers, compare, compare_spans, ensemble or rerank.
source "$(dirname "$0")/steps.sh"

CLOZE="memnn memnn-plain iterative epireader impatient deep-lstm"
SPANS="bidaf dcn match-lstm r-net"

# Minutes are the processor's, so other work on the machine does not shorten a run.
# memnn-plain is memnn without self-supervision.
train_reader() {
    local reader=$1 minutes=$2
    shift 2
    OMP_NUM_THREADS=1 make_output "$reader.model" neural train "$@" \
        --reader "${reader%-plain}" --cpu-minutes "$minutes" --device cpu --checkpoint "$reader.checkpoint"
}

# report_readers QUESTIONS READER..., for those that have been trained.
report_readers() {
    for reader in "${@:2}"; do
        if [ -e "$reader.model" ]; then
            entityrank neural curve "$reader.model" | tail -n 1
            report "$reader.model" "$1"
        fi
    done
}

compare() {
    entityrank compare frequency exclusive-frequency frame-semantic --on "$CNN_DEV" --json
    report_readers "$CNN_DEV" stanford-ar as attentive cas $CLOZE
    report_readers "$CBT_DEV" ga aoa
}

compare_spans() {
    report_readers "$DATA/squad/dev-v1.1.json.gz" $SPANS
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

for step in ${3:-cas stanford-ar as attentive ga aoa $CLOZE $SPANS compare compare_spans ensemble rerank}; do
    case $step in
        stanford-ar | as)
            make_cnn_questions train-{1..6}
            train_reader "$step" 45 cnn-train-{1..6}.jsonl.gz
            ;;
        memnn | memnn-plain)  # which would otherwise stop early, before the ten minutes are up
            make_cnn_questions train-{1,2}
            [ "$step" = memnn ] && supervised=true || supervised=false
            train_reader "$step" 10 cnn-train-{1,2}.jsonl.gz --set patience=100 --set self_supervision=$supervised
            ;;
        attentive | cas | iterative | epireader | impatient | deep-lstm)
            make_cnn_questions train-{1,2}
            train_reader "$step" 10 cnn-train-{1,2}.jsonl.gz
            ;;
        ga | aoa)
            make_cbt_questions
            zcat cbt-train.jsonl.gz | sed -n '1~3p' > cbt-third.jsonl
            train_reader "$step" 10 cbt-third.jsonl
            ;;
        bidaf | dcn | match-lstm | r-net)
            train_reader "$step" 10 "$DATA"/squad/train-{part-v1.1.json.gz,backtranslated.json.xz} --embeddings spacy
            ;;
        *) "$step" ;;
    esac
done
