"""Reads any table into text cells, and finds its header and its columns. Start at `reader`."""
