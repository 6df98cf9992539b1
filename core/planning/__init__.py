"""Plans a build: what is requested, and what it would change or lose, before any write."""
