"""Gives each configuration a verdict with a reason. It runs nothing, and knows no causes."""
