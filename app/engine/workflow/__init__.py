"""The results so far, and which are out of date."""
