"""From what is heard and seen to where the head turns."""
