"""The pipeline, and the model that it fits."""
