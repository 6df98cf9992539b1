"""The catalogue of runs and the stages that fill the cache."""
