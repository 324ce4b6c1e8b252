"""The spiking network: encoders, cube, learning and readouts."""
