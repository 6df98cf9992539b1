"""The `contextual` model: a small transformer whose per-word outputs add up to the score."""
