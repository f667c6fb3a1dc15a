# Splits this project's suite across four GPU runners, and judges it against reports/baseline/.
name: Sharded sweep

on: workflow_dispatch

permissions:
  contents: read

jobs:
  # Once, because files from different builds are not pooled.
  build:
    runs-on: h100
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - run: scripts/run --version # Sets up and builds, and measures nothing.
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: binary
          path: build/warpgauge_bench

  measure:
    needs: build
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    runs-on: h100
    steps:
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          name: binary
          path: ${{ runner.temp }}
      - env:
          SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
        run: |
          cd "$RUNNER_TEMP"
          chmod +x warpgauge_bench
          ./warpgauge_bench --shard "$SHARD" --out-dir results
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: shard-${{ matrix.shard }}
          path: ${{ runner.temp }}/results
          overwrite: true

  # Runs after a failed shard too: compare exits 3 and names it.
  judge:
    needs: measure
    if: ${{ !cancelled() }}
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          pattern: shard-*
          merge-multiple: true
          path: results
      - run: |
          python3 -m venv .venv
          .venv/bin/pip install .
          .venv/bin/warpgauge report results --baseline reports/baseline --out report
          .venv/bin/warpgauge compare reports/baseline results --markdown "$GITHUB_STEP_SUMMARY"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: report
          path: report
          overwrite: true
