"""Fitting a camera to a court, from marked points and the painted lines."""
