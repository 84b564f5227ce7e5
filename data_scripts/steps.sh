# Shared by the scripts here, which all take: DATA_FOLDER [WORK_FOLDER]. JOBS sets the number of cores.
set -euo pipefail

DATA=$(realpath "${1:?usage: $0 DATA_FOLDER [WORK_FOLDER]}")
ROOT=$(realpath "$(dirname "$0")/..")
JOBS=${JOBS:-2}
PATH=$ROOT/.venv/bin:$PATH
CNN_DEV=$DATA/cnn/dev-questions.tgz
CNN_TEST=("$DATA"/cnn/test-sample{,-2}.txt)
CBT_DEV=$DATA/cbt/cbtest_NE_valid_2000ex.txt.gz
mkdir -p "${2:-$ROOT/build/work}"
cd "${2:-$ROOT/build/work}"

# Outputs appear only when whole, so one that exists is done, and a script can be run again after a break.
make_output() {
    local output=$1 start=$SECONDS
    shift
    [ -e "$output" ] && return
    entityrank "$@" -o "$output"
    echo "$output took $((SECONDS - start)) s" >&2
}

# run_script NAME ARGUMENT..., for the Python scripts beside this one.
run_script() {
    PYTHONPATH=$ROOT python "$ROOT/data_scripts/$1.py" "${@:2}"
}

# A model with a no-answer score, from the table $1-table and the questions $2 that it was made of.
train_and_calibrate() {
    make_output "$1-trees.model" train "$1-table" --jobs "$JOBS"
    [ -e "$1-set-aside.jsonl" ] || run_script set_aside "$2" "$1-trees.model" "$1-set-aside.jsonl"
    local every=$(($(wc -l < "$1-set-aside.jsonl") / 1000 + 1))
    sed -n "1~${every}p" "$1-set-aside.jsonl" > "$1-calibration.jsonl"
    make_output "$1.model" calibrate "$1-trees.model" "$1-calibration.jsonl"
}

# For each PART (train-1 to train-6, or valid), cnn-PART.jsonl.gz.
make_cnn_questions() {
    for part in "$@"; do
        make_output "cnn-$part.jsonl.gz" make-cloze "$DATA/cnn/stories-$part.tar.xz" --style highlights --anonymize
    done
}

make_cbt_questions() {
    make_output cbt-train.jsonl.gz make-cloze "$DATA/cbt/books-train.tar.xz" --style next-sentence
}

make_cbt_tenth() {
    make_cbt_questions
    zcat cbt-train.jsonl.gz | sed -n '1~10p' > cbt-tenth.jsonl
}

# report MODEL QUESTIONS...
report() {
    printf '%s on %s: ' "$1" "$(basename "$2")"
    entityrank evaluate "$@" --json --jobs "$JOBS"
}
