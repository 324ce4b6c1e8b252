"""Finds sounds in a stream or a file."""
