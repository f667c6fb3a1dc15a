"""Runs in the process of a program, so its modules import nothing of warpgauge."""
