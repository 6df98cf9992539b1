"""Decoding clips. The only importer of PyAV."""
