#!/usr/bin/env bash
# Draws the history that append.sh left, and adds its findings to the job summary.
set -euo pipefail
# shellcheck source=scripts/support/setup.sh
source "$(dirname "$(realpath "$0")")/../../scripts/support/setup.sh"

need_python
trends=$RUNNER_TEMP/warpgauge-trends
# Indented, the findings are a code block, in which benchmarks' names stay text.
"$python" -m warpgauge history "$RUNNER_TEMP/warpgauge-history" --out "$trends" \
  --json "$trends/changes.json" | sed '/^History: /d; s/^/    /' | tee -a "$GITHUB_STEP_SUMMARY"
