"""Finding, loading and placing learned models."""
