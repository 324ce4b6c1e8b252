"""Finds out which recordings are of one person, so that validation keeps them together."""
