#!/usr/bin/env bash
# Usage: slurm_gate.sh BASELINE CANDIDATE NEW_DIR SHARDS [SBATCH_OPTION...]
#
# Gates two benchmark binaries as a Slurm job array, one GPU for each shard, with one verdict.
# The paths and warpgauge must be on a file system that the nodes share, and the options should
# select one GPU model, such as --partition=h100.
set -euo pipefail
thresholds=() # Such as (--threshold=2%).
flags=()      # The programs', such as (--balance-by /shared/last-gate/merged/candidate).
baseline=$(realpath "$1") candidate=$(realpath "$2") out=$(realpath -m "$3") shards=$4
mkdir "$out" # An earlier gate's files would hide a lost shard.

# The paths reach the job as arguments, so no character in them needs quoting.
cat >"$out/job.sh" <<'END'
#!/bin/sh
folder=$1/shard-$SLURM_ARRAY_TASK_ID shard=$SLURM_ARRAY_TASK_ID/$2
shift 2
exec warpgauge gate --out-dir "$folder" --json "$folder/verdicts.json" "$@" --shard "$shard"
END

# A failed or lost shard is for ci-merge to name. In a log's name, Slurm reads %% as %.
sbatch --wait --array="1-$shards" --gpus=1 --job-name=warpgauge \
  --output="${out//%/%%}/shard-%a.log" "${@:5}" \
  "$out/job.sh" "$out/shards" "$shards" "$baseline" "$candidate" "${thresholds[@]}" -- "${flags[@]}" ||
  echo "the job was refused, or some shards did not pass: see above, and the logs in $out" >&2

warpgauge ci-merge "$out/shards" --out "$out/merged" "${thresholds[@]}"
