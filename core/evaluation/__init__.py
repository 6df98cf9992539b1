"""Correlations with their uncertainty, and comparisons of runs."""
