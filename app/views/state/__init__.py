"""What is open, selected and saved."""
