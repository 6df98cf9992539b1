"""Additive word models: `lexicon`, the paper's TF-IDF and bag of words, and surrogates."""
