"""Running a detector over a clip: where, how closely, and which boxes to keep."""
