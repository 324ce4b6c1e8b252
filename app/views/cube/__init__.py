"""The 3D view of the cube, and its 2D stand-in."""
