#!/usr/bin/env bash
# Usage: job.sh ci-measure|ci-diff|ci-merge|gate
#
# The main step of the actions that judge, whose inputs arrive as INPUT_* variables.
set -euo pipefail
# shellcheck source=scripts/support/setup.sh
source "$(dirname "$(realpath "$0")")/../scripts/support/setup.sh"

[[ $INPUT_NAME =~ ^[[:alnum:]_\ -][[:alnum:]._\ -]*$ ]] ||
  die "the input 'name' may hold only letters, digits, spaces and . _ -, and no dot first"
rm -rf "${RUNNER_TEMP:?}/warpgauge-out"
out=$RUNNER_TEMP/warpgauge-out/$INPUT_NAME
mapfile -t arguments < <(sed '/^[[:space:]]*$/d' <<<"${INPUT_ARGUMENTS:-}")

case $1 in
ci-merge) words=(--out="$out" "$RUNNER_TEMP/warpgauge-shards/$INPUT_NAME") ;;
gate)
  [[ $INPUT_SHARD/$INPUT_SHARDS =~ ^[0-9]+/[0-9]+$ ]] ||
    die "the inputs 'shard' and 'shards' must be numbers"
  out=$RUNNER_TEMP/warpgauge-out/shard-$INPUT_SHARD
  words=("$INPUT_BASELINE" "$INPUT_CANDIDATE" --out-dir="$out" --json="$out/verdicts.json")
  grep -qx -- -- <<<"${INPUT_ARGUMENTS:-}" || arguments+=(--)
  arguments+=(--shard "$INPUT_SHARD/$INPUT_SHARDS")
  ;;
*)
  base=(${INPUT_BASE:+--base="$INPUT_BASE"})
  [[ ${INPUT_BASE:-} != auto ]] || base=(--github-base)
  words=(--out="$out" ${INPUT_BINARY:+--binary="$INPUT_BINARY"}
    ${INPUT_COMMAND:+--command="$INPUT_COMMAND"}
    ${INPUT_BASE_COMMAND:+--base-command="$INPUT_BASE_COMMAND"}
    ${INPUT_BUILD:+--build="$INPUT_BUILD"} "${base[@]}")
  ;;
esac

# In a container job the workspace belongs to another user, so git refuses it, and the exception
# that actions/checkout makes ends with its own step. Before 2.38, git takes this setting only from
# a global file, so it goes into a temporary one that includes the user's.
if [[ -n ${GITHUB_WORKSPACE:-} ]] && have git; then
  settings=$(mktemp "$RUNNER_TEMP/warpgauge-gitconfig.XXXXXX")
  own=("${XDG_CONFIG_HOME:-${HOME:-}/.config}/git/config" "${HOME:-}/.gitconfig")
  [[ -z ${GIT_CONFIG_GLOBAL:-} ]] || own=("$GIT_CONFIG_GLOBAL")
  for file in "${own[@]}"; do
    git config --file "$settings" --add include.path "$file"
  done
  git config --file "$settings" --add safe.directory "$(realpath "$GITHUB_WORKSPACE")"
  export GIT_CONFIG_GLOBAL=$settings
fi

packages=()
[[ $1 != ci-diff ]] || packages=(diff)
need_python "${packages[@]}"
status=0
"$python" -m warpgauge "$1" "${words[@]}" "${arguments[@]}" || status=$?
if [[ -f $out/summary.md ]]; then
  cat "$out/summary.md" >>"$GITHUB_STEP_SUMMARY"
fi
exit "$status"
