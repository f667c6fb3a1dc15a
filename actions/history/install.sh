#!/usr/bin/env bash
# Installs warpgauge's dependencies in a step without a token, and tells append.sh where they are.
set -euo pipefail
# shellcheck source=scripts/support/setup.sh
source "$(dirname "$(realpath "$0")")/../../scripts/support/setup.sh"

need_python
command -v "$python" >"$RUNNER_TEMP/warpgauge-python"
