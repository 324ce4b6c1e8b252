"""A trained model that watches data as they arrive, and raises alarms."""
