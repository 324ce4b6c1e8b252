"""A simulated room and head."""
