"""Saved storyboards: their record, the changes that a user can make, and their folder on disk."""
