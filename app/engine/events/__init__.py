"""Answers for the epochs of long recordings, joined into events."""
