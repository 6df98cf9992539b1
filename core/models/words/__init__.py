"""The word models: `WordRegressor`, its distillation, and the paper's term models."""
