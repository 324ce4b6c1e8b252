"""From recordings to epochs."""
