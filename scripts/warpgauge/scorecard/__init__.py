"""Measures the gate's own error rates and speed against its targets."""
