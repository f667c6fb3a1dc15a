name: warpgauge diff
description: >-
  Builds a pull request and its base, and compares their kernels' machine code. It needs the CUDA
  Toolkit and no GPU. It writes the job summary, and uploads it for the comment action. With
  -lineinfo in the build, it annotates the lines that got worse.

inputs:
  binary:
    description: >-
      The executable, library, object, cubin, wheel or folder that the build leaves, relative to
      working-directory.
    required: true
  build:
    description: The shell command that builds it. The default is a CMake Release build in build/.
    default: ""
  name:
    description: >-
      Names the artifact and the section of the comment. Each job of a workflow needs its own.
    default: diff
  base:
    description: >-
      The commit to compare with. With auto, it is the base of the pull request or of the merge
      queue's entry, and other events compare nothing. A pull request needs a checkout with
      fetch-depth 2, and a merge queue one with fetch-depth 0.
    default: auto
  arguments:
    description: More arguments of `warpgauge ci-diff`, such as --fail-on=spills, one on each line.
    default: ""
  working-directory:
    description: The project's directory within the checkout.
    default: .

runs:
  using: composite
  steps:
    - name: Compare the machine code
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        INPUT_BINARY: ${{ inputs.binary }}
        INPUT_BUILD: ${{ inputs.build }}
        INPUT_NAME: ${{ inputs.name }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_ARGUMENTS: ${{ inputs.arguments }}
      run: '"$GITHUB_ACTION_PATH/../job.sh" ci-diff'
    - name: Upload the differences
      # A job that reaches its time limit is cancelled, and its comment must say so.
      if: ${{ always() }}
      uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
      with:
        name: warpgauge-${{ inputs.name }}
        # Holds one folder with the job's name, which the comment action makes a section.
        path: ${{ runner.temp }}/warpgauge-out
        overwrite: true
