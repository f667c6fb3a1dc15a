name: warpgauge shard
description: >-
  Gates one shard of two programs that an earlier job built, and uploads the results for the merge
  action. It writes no summary and adds nothing to the comment.

inputs:
  baseline:
    description: The base's warpgauge benchmark, or the command that runs it.
    required: true
  candidate:
    description: The same, after the change.
    required: true
  shard:
    description: Which shard this job gates, counted from 1.
    required: true
  shards:
    description: How many there are.
    required: true
  name:
    description: The same in all the shards of one gate, and in its merge action.
    default: gpu
  arguments:
    description: More arguments of `warpgauge gate`, one on each line.
    default: ""
  working-directory:
    description: Where the programs run.
    default: .

runs:
  using: composite
  steps:
    - name: Gate the shard
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_CANDIDATE: ${{ inputs.candidate }}
        INPUT_SHARD: ${{ inputs.shard }}
        INPUT_SHARDS: ${{ inputs.shards }}
        INPUT_NAME: ${{ inputs.name }}
        INPUT_ARGUMENTS: ${{ inputs.arguments }}
      run: '"$GITHUB_ACTION_PATH/../job.sh" gate'
    - name: Upload the results
      if: ${{ always() }}
      uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
      with:
        # Not warpgauge-*, which the comment and the history download.
        name: shard-${{ inputs.shard }}-of-warpgauge-${{ inputs.name }}
        path: ${{ runner.temp }}/warpgauge-out
        overwrite: true
