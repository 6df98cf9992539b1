"""The domain: data, text, models, evaluation, explanation and the cache format."""
