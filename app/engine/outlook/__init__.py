"""Forecasts by site and date, their chances of an outbreak, and how well they warned."""
