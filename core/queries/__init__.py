"""Questions put to a stored data set: its models, its videos, contrasts and comparisons.

The pages, the command line and the Python API share them. Nothing here changes a data set.
"""
