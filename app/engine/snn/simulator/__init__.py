"""The one simulator."""
