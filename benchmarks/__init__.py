"""Benchmarks of speed and accuracy that are too slow or too noisy to be tests."""
