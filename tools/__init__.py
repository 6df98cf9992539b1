"""Scripts that regenerate the shipped models and word lists. They are not in the wheel."""
