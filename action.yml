name: warpgauge
description: >-
  Builds and measures benchmarks on a GPU runner, gates a pull request against its base,
  writes the job summary and uploads the report.

inputs:
  binary:
    description: >-
      The program that the build leaves, or a folder of NVBench or Google Benchmark programs,
      relative to working-directory.
    default: ""
  command:
    description: >-
      In place of binary, the command that runs the benchmarks in each side's tree, such as
      `pytest benchmarks`.
    default: ""
  base-command:
    description: >-
      The baseline's command, if it differs, as for another virtual environment. Without a base
      commit, it runs in the same tree.
    default: ""
  build:
    description: >-
      The shell command that builds each side. The default for a binary is a CMake Release build in
      build/.
    default: ""
  name:
    description: Tells the jobs of a matrix apart, in the artifact's name and in the comment.
    default: gpu
  base:
    description: >-
      The commit to gate against; empty to measure alone. With auto, a pull request or a merge
      queue's entry is gated against its base, and other events measure alone. A pull request needs
      a checkout with fetch-depth 2, and a merge queue one with fetch-depth 0.
    default: auto
  arguments:
    description: More arguments of `warpgauge ci-measure`, one on each line.
    default: ""
  working-directory:
    description: The project's directory within the checkout.
    default: .

runs:
  using: composite
  steps:
    - name: Measure
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        INPUT_BINARY: ${{ inputs.binary }}
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_BASE_COMMAND: ${{ inputs.base-command }}
        INPUT_BUILD: ${{ inputs.build }}
        INPUT_NAME: ${{ inputs.name }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_ARGUMENTS: ${{ inputs.arguments }}
      run: '"$GITHUB_ACTION_PATH/actions/job.sh" ci-measure'
    - name: Upload the results and the report
      # A job that reaches its time limit is cancelled, and its comment must say so.
      if: ${{ always() }}
      uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
      with:
        name: warpgauge-${{ inputs.name }}
        # Holds one folder with the job's name, so that the artifacts of a matrix can be merged.
        path: ${{ runner.temp }}/warpgauge-out
        overwrite: true
