"""What the spikes show of the data: effects, links and neurons that pass their tests."""
