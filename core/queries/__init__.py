"""Read-only queries on a stored data set: its models, its videos, contrasts and comparisons.

The pages, the command line and the Python API share them.
"""
