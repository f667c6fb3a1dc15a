#!/usr/bin/env bash
# The step that holds a writing token installs nothing: the command needs only Python 3.11.
set -euo pipefail
cd "$(dirname "$(realpath "$0")")/../../scripts"
exec "${PYTHON:-python3}" -m warpgauge ci-comment "$RUNNER_TEMP/warpgauge-in" --author="$INPUT_AUTHOR"
