"""Splits, scores and baselines: how well a model does."""
