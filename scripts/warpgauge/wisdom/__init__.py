"""Turns results into wisdom files, from which an application picks its launches."""
