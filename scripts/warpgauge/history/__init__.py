"""Trends, steps and drift over stored result files."""
