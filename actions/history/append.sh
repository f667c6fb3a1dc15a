#!/usr/bin/env bash
# The step that holds a writing token installs nothing: install.sh has run before it.
set -euo pipefail
shopt -s nullglob
cd "$(dirname "$(realpath "$0")")/../../scripts"
python=$(<"$RUNNER_TEMP/warpgauge-python")

results=("$RUNNER_TEMP"/warpgauge-in/*/candidate)
if ((${#results[@]} == 0)); then
  echo "warpgauge: no job of this run left results" >&2
  exit 3
fi

# Through the environment, so that the token is in no file and no command line.
credentials=$(printf 'x-access-token:%s' "$INPUT_TOKEN" | base64 -w0)
export GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=http.extraheader
export GIT_CONFIG_VALUE_0="Authorization: Basic $credentials"

rm -rf "$RUNNER_TEMP/warpgauge-history"
exec "$python" -m warpgauge ci-append "${results[@]}" --branch="$INPUT_BRANCH" \
  --remote="$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" --clone="$RUNNER_TEMP/warpgauge-history" \
  --last="${INPUT_RUNS:-0}"
