name: warpgauge merge
description: >-
  Judges what the shard action's jobs measured as one gate, writes the job summary and uploads the
  report. It fails if a shard is lost, so run its job with `if: always()`. It needs no GPU.

inputs:
  name:
    description: That of the shards. It names the artifact and the section of the comment.
    default: gpu
  arguments:
    description: >-
      More arguments of `warpgauge ci-merge`, one on each line: the thresholds that the shards had.
    default: ""

runs:
  using: composite
  steps:
    - name: Download the shards
      uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
      with:
        pattern: shard-*-of-warpgauge-${{ inputs.name }}
        merge-multiple: true
        path: ${{ runner.temp }}/warpgauge-shards/${{ inputs.name }}
    - name: Merge them
      # After a failed download too, so that the comment says what is lost.
      if: ${{ !cancelled() }}
      shell: bash
      env:
        INPUT_NAME: ${{ inputs.name }}
        INPUT_ARGUMENTS: ${{ inputs.arguments }}
      run: '"$GITHUB_ACTION_PATH/../job.sh" ci-merge'
    - name: Upload the results and the report
      if: ${{ always() }}
      uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
      with:
        name: warpgauge-${{ inputs.name }}
        path: ${{ runner.temp }}/warpgauge-out
        overwrite: true
