#!/usr/bin/env bash
# Usage: slurm.sh BINARY BASELINE NEW_DIR SHARDS [SBATCH_OPTION...]
#
# Measures a suite as a Slurm job array, one GPU for each shard, then judges the shards as one run.
# The paths must be on a file system that the nodes share, and the options should select one GPU
# model, such as --partition=h100.
set -euo pipefail
binary=$(realpath "$1") baseline=$(realpath "$2") out=$(realpath -m "$3") shards=$4
mkdir "$out" # An earlier run's file would hide a lost shard.

# The paths reach the job as arguments, so no character in them needs quoting.
cat >"$out/job.sh" <<'END'
#!/bin/sh
exec "$1" --out-dir "$2" --shard "$SLURM_ARRAY_TASK_ID/$3"
END

# A failed or lost shard is for compare to name: it exits 3. In a log's name, Slurm reads %% as %.
sbatch --wait --array="1-$shards" --gpus=1 --job-name=warpgauge \
  --output="${out//%/%%}/shard-%a.log" "${@:5}" "$out/job.sh" "$binary" "$out/results" "$shards" ||
  echo "the job was refused, or some shards failed: see above, and the logs in $out" >&2
results=("$out"/results/*.json)
if [[ ! -e ${results[0]} ]]; then
  echo "no shard left results" >&2
  exit 3
fi

warpgauge report "$out/results" --baseline "$baseline" --out "$out/report"
warpgauge compare "$baseline" "$out/results"
