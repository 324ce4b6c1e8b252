"""Where neurons sit, and how they are connected."""
