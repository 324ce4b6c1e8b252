"""Finds and follows faces."""
