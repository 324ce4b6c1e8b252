"""From tables to windows."""
