"""Scoring a method on a split of the benchmark."""
