"""Turns results into an HTML page and PNG plots."""
