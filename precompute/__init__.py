"""Builds data sets into the cache: the catalogue of runs, and the stages that compute them."""
