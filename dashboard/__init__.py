"""Pages and charts. Reads the cache, draws, and fits nothing."""
