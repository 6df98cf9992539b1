"""Scores with their reasons."""
