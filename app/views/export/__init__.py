"""Figures, movies and the report as files."""
