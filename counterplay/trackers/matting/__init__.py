"""Separating the people from the background."""
