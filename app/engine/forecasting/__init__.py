"""Forecasts from a site's whole history and the cube together, with their uncertainty."""
