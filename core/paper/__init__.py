"""Replicates the claims of the MeMAD paper (MediaEval 2021) from the runs in a cache."""
