"""Reads and writes result files: warpgauge's, Google Benchmark's and NVBench's."""
