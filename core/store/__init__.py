"""The cache: its format, its readers and its writer. Nothing here fits a model."""
