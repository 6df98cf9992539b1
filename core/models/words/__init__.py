"""The word models: `LexiconRegressor`, its distillation, and the paper's term models."""
