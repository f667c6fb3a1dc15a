name: warpgauge comment
description: >-
  In a workflow_run workflow, keeps one comment on the pull request up to date with the finished
  run's summaries. It checks nothing out, and runs nothing from the pull request.

inputs:
  token:
    description: Needs `actions` to read and `pull-requests` to write.
    default: ${{ github.token }}
  author:
    description: The login that the token comments as.
    default: github-actions[bot]

runs:
  using: composite
  steps:
    - name: Download the summaries
      uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
      with:
        pattern: warpgauge-*
        merge-multiple: true
        path: ${{ runner.temp }}/warpgauge-in
        run-id: ${{ github.event.workflow_run.id }}
        github-token: ${{ inputs.token }}
    - name: Comment
      shell: bash
      env:
        GITHUB_TOKEN: ${{ inputs.token }}
        INPUT_AUTHOR: ${{ inputs.author }}
      run: '"$GITHUB_ACTION_PATH/comment.sh"'
