"""SVI-Bench's files: splits, captions and box files as its scorer reads them."""
