#!/usr/bin/env bash
# Usage: slurm.sh BINARY BASELINE NEW_DIR SHARDS [SBATCH_OPTION...]
#
# Measures a suite as a Slurm job array, one GPU for each shard, then judges the shards as one run.
# The paths must be on a file system that the nodes share, and the options should select one GPU
# model, such as --partition=h100.
set -euo pipefail
binary=$(realpath "$1") baseline=$(realpath "$2") out=$(realpath -m "$3") shards=$4
mkdir "$out" # An earlier run's file would hide a lost shard.

# A failed or lost shard is for compare to name: it exits 3.
sbatch --wait --array="1-$shards" --gpus=1 --output="$out/shard-%a.log" "${@:5}" \
  --wrap "$(printf '%q ' "$binary" --out-dir "$out/results") --shard \$SLURM_ARRAY_TASK_ID/$shards" ||
  echo "some shards failed: see the logs in $out" >&2

warpgauge report "$out/results" --baseline "$baseline" --out "$out/report"
warpgauge compare "$baseline" "$out/results"
