"""From values to spikes."""
