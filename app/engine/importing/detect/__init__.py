"""Every guess about raw files."""
