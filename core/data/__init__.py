"""Reads users' tables and folders into a `VideoDataset`, the input of every build."""
