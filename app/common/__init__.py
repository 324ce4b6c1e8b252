"""What the engine and the hardware share: errors, settings, progress and files."""
