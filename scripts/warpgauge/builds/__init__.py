"""Builds a project in its working tree, or at another commit."""
