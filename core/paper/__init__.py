"""The check of the MeMAD paper's claims against the runs in a cache."""
