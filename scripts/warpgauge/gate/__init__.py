"""Measures two binaries alternately until their verdicts are settled or the time is spent."""
