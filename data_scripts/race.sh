#!/usr/bin/env bash
# Train on RACE, and score it. The model may be used for non-commercial research only, so it is not shipped.
# A third argument names the sets to score: dev or test.
source "$(dirname "$0")/steps.sh"

make_output race-table extract "$DATA/race/train.tar.xz" --features choice --like cnn-fast --tune --jobs "$JOBS"
make_output race.model train race-table --jobs "$JOBS"
for part in ${3:-dev test}; do
    entityrank compare sliding-window race.model --on "$DATA/race/$part.tar.xz" --json
done
