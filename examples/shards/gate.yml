# Gates a pull request on four GPU runners. It takes the place of the consumer example's gpu.yml,
# and its comment workflow works unchanged. Make `verdict` the required check.
name: GPU

on: pull_request

permissions:
  contents: read

jobs:
  # Once, because results of different builds are not pooled.
  build:
    runs-on: h100
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 2
          persist-credentials: false
      - run: |
          git worktree add --force --detach base HEAD^1
          for tree in base .; do
            cmake -S "$tree" -B "$tree/build" -DCMAKE_BUILD_TYPE=Release -DCMAKE_CUDA_ARCHITECTURES=native \
              -DWARPGAUGE_URL=https://github.com/OWNER/warpgauge.git -DWARPGAUGE_TAG=COMMIT
            cmake --build "$tree/build" --parallel "$(nproc)"
          done
          # An artifact does not keep a file's mode. Add whatever else the programs load.
          tar -cf programs.tar base/build/bench build/bench
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: programs
          path: programs.tar
          overwrite: true

  shard:
    needs: build
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    runs-on: h100
    timeout-minutes: 30
    steps:
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          name: programs
      - run: tar -xf programs.tar
      - uses: OWNER/warpgauge/actions/shard@COMMIT
        with:
          baseline: base/build/bench
          candidate: build/bench
          shard: ${{ matrix.shard }}
          shards: ${{ strategy.job-total }}

  verdict:
    needs: shard
    # GitHub counts a skipped job as passed.
    if: ${{ always() }}
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: OWNER/warpgauge/actions/merge@COMMIT
