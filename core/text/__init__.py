"""Words, phrases and their counts."""
