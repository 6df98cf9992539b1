"""Regressors, and the nested cross-validation that tunes them."""
