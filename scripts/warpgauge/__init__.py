"""Judges and draws CUDA kernel timings. The command line is public; these modules are not."""

__version__ = "0.2.0"
