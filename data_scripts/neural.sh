#!/usr/bin/env bash
# Train each reader on one core, then compare them with the ranker: the figures of docs/results.md.
# A third argument names the steps to run: any of the readers, talk, compare, compare_spans, ensemble or rerank.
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

train_for_an_hour() {
    OMP_NUM_THREADS=1 \
        make_output "$1.model" neural train "${@:2}" --reader "$1" --preset hour --device cpu --checkpoint "$1.checkpoint"
}

# The table of Chen's talk, with its kinds of question.
talk() {
    entityrank compare cnn-chen2016 cnn-stanford-ar cnn --on "$CNN_DEV"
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
    make_output ensemble.model ensemble cnn cnn-stanford-ar --valid cnn-valid-third.jsonl
    entityrank compare cnn ensemble.model --on "$CNN_DEV" --json
}

# Tuned on the odd questions of CBT's validation set, and scored on the even ones.
rerank() {
    make_cbt_tenth
    zcat "$CBT_DEV" | awk 'int((NR - 1) / 22) % 2 == 0' > cbt-odd.txt
    zcat "$CBT_DEV" | awk 'int((NR - 1) / 22) % 2 == 1' > cbt-even.txt
    make_output reranked.model rerank aoa.model cbt-tenth.jsonl --valid cbt-odd.txt
    make_output cbt-ensemble.model ensemble cbt reranked.model --valid cbt-odd.txt
    entityrank compare aoa.model reranked.model cbt cbt-ensemble.model --on cbt-even.txt --json
}

for step in ${3:-cas stanford-ar as attentive ga aoa $CLOZE $SPANS talk compare compare_spans ensemble rerank}; do
    case $step in
        stanford-ar)
            make_cnn_questions train-{1..6} valid
            train_for_an_hour stanford-ar cnn-train-{1..6}.jsonl.gz --valid cnn-valid.jsonl.gz --cpu-minutes 43
            run_script halve_reader stanford-ar.model "$ROOT/entityrank/models/cnn-stanford-ar.model"
            ;;
        aoa)
            make_cbt_questions
            train_for_an_hour aoa cbt-train.jsonl.gz
            ;;
        as)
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
        ga)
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
