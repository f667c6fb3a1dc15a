name: GPU

on:
  pull_request:
  merge_group:
  push:
    branches: [main]

permissions:
  contents: read

# A group keeps only one pending run, so each push to main has a group of its own.
concurrency:
  group: gpu-${{ github.event.pull_request.number || github.run_id }}
  cancel-in-progress: true

jobs:
  measure:
    # The repository variable GPU_RUNNERS lists runner labels as JSON. A fork's pull request may not
    # see it, and a skipped job counts as passed, so that one always runs, on the labels below.
    if: >-
      vars.GPU_RUNNERS != '' || (github.event_name == 'pull_request' &&
      github.event.pull_request.head.repo.full_name != github.repository)
    strategy:
      fail-fast: false
      matrix:
        gpu: ${{ fromJSON(vars.GPU_RUNNERS || '["h100", "h200"]') }}
    runs-on: ${{ matrix.gpu }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          # A merge queue that rebases puts the base any number of commits back.
          fetch-depth: ${{ github.event_name == 'merge_group' && '0' || '2' }}
          persist-credentials: false
      - uses: ./
        with:
          name: ${{ matrix.gpu }}
          build: scripts/run --version # Sets up and builds, and measures nothing.
          binary: build/warpgauge_bench
      - if: ${{ !cancelled() }}
        run: scripts/test
        env:
          WARPGAUGE_REQUIRE_GPU: "1"

  history:
    needs: measure
    if: ${{ github.event_name == 'push' && !cancelled() && needs.measure.result != 'skipped' }}
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    permissions:
      contents: write # To push to the history branch.
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: ./actions/history
