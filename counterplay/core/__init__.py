"""The value types, errors and small helpers that every other package shares."""
