"""The play language: its model, its YAML and its validation."""
