"""A tracked clip on disk, with its revisions and optional layers."""
