"""Reads users' tables and folders into a `Dataset`, the input of every build."""
