"""Widgets that show a chart or a cube."""
