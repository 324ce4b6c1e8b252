"""What a trained cube has learned."""
