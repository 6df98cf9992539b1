"""Shots, and boards of them with their finding."""
