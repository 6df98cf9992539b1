"""What remakes the starter and the English words. It is not in the wheel."""
