"""Spatial questions, as in CourtSI: making them from a scene, and scoring answers."""
