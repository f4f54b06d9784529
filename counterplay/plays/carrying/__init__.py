"""Updating a play after its scene was mended or calibrated again."""
