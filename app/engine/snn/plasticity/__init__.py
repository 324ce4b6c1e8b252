"""How weights and thresholds are learned."""
