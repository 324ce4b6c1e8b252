"""NeuCube M1's cubes, parameters and exports."""
