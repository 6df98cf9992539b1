"""The Videos page, which browses a data set's videos and a run's errors."""
