"""The commands behind cli.py."""
