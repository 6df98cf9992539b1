"""Clips, pictures, shots and keyframes. The only importer of PyAV."""
