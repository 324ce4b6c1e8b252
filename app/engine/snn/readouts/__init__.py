"""From the cube's activity to a prediction."""
