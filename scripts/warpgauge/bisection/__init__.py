"""Finds the commit, or the command of a list, at which something became slower."""
