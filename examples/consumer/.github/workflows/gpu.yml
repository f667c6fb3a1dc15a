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
    strategy:
      fail-fast: false
      matrix:
        gpu: [h100, h200] # Your runners' labels.
    runs-on: ${{ matrix.gpu }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          # A merge queue that rebases puts the base any number of commits back.
          fetch-depth: ${{ github.event_name == 'merge_group' && '0' || '2' }}
          persist-credentials: false
      - uses: OWNER/warpgauge@COMMIT
        with:
          name: ${{ matrix.gpu }}
          binary: build/bench
          build: |
            cmake -S . -B build -DCMAKE_BUILD_TYPE=Release -DCMAKE_CUDA_ARCHITECTURES=native \
              -DWARPGAUGE_URL=https://github.com/OWNER/warpgauge.git -DWARPGAUGE_TAG=COMMIT
            cmake --build build --parallel "$(nproc)"

  # Needs no GPU. A project without GPU runners keeps this job alone.
  diff:
    if: ${{ github.event_name != 'push' }}
    runs-on: ubuntu-24.04
    container: nvidia/cuda:13.0.1-devel-ubuntu24.04
    timeout-minutes: 30
    steps:
      # Without git the checkout is a bare archive, which has no base to build.
      - run: |
          apt-get update
          apt-get install -y --no-install-recommends ca-certificates cmake git python3-venv
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: ${{ github.event_name == 'merge_group' && '0' || '2' }}
          persist-credentials: false
      - uses: OWNER/warpgauge/actions/diff@COMMIT
        with:
          binary: build/bench
          # Names the architecture, because `native` needs a GPU.
          build: |
            cmake -S . -B build -DCMAKE_BUILD_TYPE=Release -DCMAKE_CUDA_ARCHITECTURES=90 \
              -DWARPGAUGE_URL=https://github.com/OWNER/warpgauge.git -DWARPGAUGE_TAG=COMMIT
            cmake --build build --parallel "$(nproc)"

  history:
    needs: measure
    if: ${{ github.event_name == 'push' && !cancelled() }}
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    permissions:
      contents: write # To push to the history branch.
    steps:
      - uses: OWNER/warpgauge/actions/history@COMMIT
