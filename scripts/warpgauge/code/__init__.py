"""Compares the device code of two builds, with no GPU. `comparison.diff_files` is the way in."""
