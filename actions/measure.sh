#!/usr/bin/env bash
# The measuring step of action.yml, whose inputs arrive as INPUT_* variables.
set -euo pipefail
# shellcheck source=scripts/support/setup.sh
source "$(dirname "$(realpath "$0")")/../scripts/support/setup.sh"

[[ $INPUT_NAME =~ ^[[:alnum:]._\ -]+$ ]] ||
  die "the input 'name' may hold only letters, digits, spaces and . _ -"
rm -rf "${RUNNER_TEMP:?}/warpgauge-out"
out=$RUNNER_TEMP/warpgauge-out/$INPUT_NAME
mapfile -t arguments < <(sed '/^[[:space:]]*$/d' <<<"${INPUT_ARGUMENTS:-}")

need_python
status=0
"$python" -m warpgauge ci-measure --out="$out" --binary="$INPUT_BINARY" \
  ${INPUT_BUILD:+--build="$INPUT_BUILD"} ${INPUT_BASE:+--base="$INPUT_BASE"} \
  "${arguments[@]}" || status=$?
if [[ -f $out/summary.md ]]; then
  cat "$out/summary.md" >>"$GITHUB_STEP_SUMMARY"
fi
exit "$status"
