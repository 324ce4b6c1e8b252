"""Questions beyond the main score."""
