"""Microphones, camera and motors."""
