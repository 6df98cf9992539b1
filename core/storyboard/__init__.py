"""Turns clips, pictures and scripts into shots, and scores and compares them as films."""
