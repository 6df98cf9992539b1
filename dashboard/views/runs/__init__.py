"""The Runs page, which ranks, compares and imports runs."""
