"""Users' files in, a Dataset out."""
