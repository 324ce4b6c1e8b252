"""Angles of the head and the camera."""
