"""The cache format."""
