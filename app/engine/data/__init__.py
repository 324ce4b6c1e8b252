"""Samples, and what they mean."""
