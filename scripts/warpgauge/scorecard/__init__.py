"""Measures the gate's own error rates and speed on the user's GPU."""
