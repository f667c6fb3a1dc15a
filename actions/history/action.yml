name: warpgauge history
description: Adds this run's results to the history branch, and uploads the trends.

inputs:
  branch:
    description: The branch that holds the history. It is made if absent.
    default: warpgauge-history
  runs:
    description: How many of the newest runs are downloaded and drawn; 0 for all. All are kept.
    default: "200"
  token:
    description: Needs `contents` to write.
    default: ${{ github.token }}

runs:
  using: composite
  steps:
    - name: Download the results
      uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
      with:
        pattern: warpgauge-*
        merge-multiple: true
        path: ${{ runner.temp }}/warpgauge-in
    - name: Install what reads them
      shell: bash
      run: '"$GITHUB_ACTION_PATH/install.sh"'
    - name: Append them
      shell: bash
      env:
        INPUT_BRANCH: ${{ inputs.branch }}
        INPUT_RUNS: ${{ inputs.runs }}
        INPUT_TOKEN: ${{ inputs.token }}
      run: '"$GITHUB_ACTION_PATH/append.sh"'
    - name: Draw the trends
      shell: bash
      run: '"$GITHUB_ACTION_PATH/draw.sh"'
    - name: Upload the trends
      uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
      with:
        name: trends
        path: ${{ runner.temp }}/warpgauge-trends
        overwrite: true
