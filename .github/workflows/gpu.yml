name: GPU

on:
  pull_request:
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
    # The repository variable GPU_RUNNERS lists runner labels as JSON: ["h100", "h200"].
    if: vars.GPU_RUNNERS != ''
    strategy:
      fail-fast: false
      matrix:
        gpu: ${{ fromJSON(vars.GPU_RUNNERS || '["none"]') }}
    runs-on: ${{ matrix.gpu }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 2
          persist-credentials: false
      - uses: ./
        with:
          name: ${{ matrix.gpu }}
          build: scripts/run --version # Sets up and builds, and measures nothing.
          binary: build/warpgauge_bench
      - if: ${{ !cancelled() }}
        run: scripts/test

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
