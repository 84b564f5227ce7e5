#!/usr/bin/env bash
# Train on MCTest, with the statistics and the model of race.sh, and score MC500. No such model is shipped.
# A third argument names the sets to score: dev or test.
source "$(dirname "$0")/steps.sh"

[ -e race.model ] || "$ROOT/data_scripts/race.sh" "$DATA" . dev
make_output mctest-table extract "$DATA"/mctest/mc{160,500}.train.tsv --features choice --like race-table
make_output mctest-linear.model train mctest-table --learner linear
make_output mctest-trees.model train mctest-table --leaves 7
make_output mctest.model ensemble race.model mctest-{linear,trees}.model --valid "$DATA/mctest/mc160.dev.tsv"
for part in ${3:-dev test}; do
    entityrank compare sliding-window race.model mctest-linear.model mctest.model \
        --on "$DATA/mctest/mc500.$part.tsv" --json
done
