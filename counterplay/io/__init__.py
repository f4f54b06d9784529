"""Reading and writing files: text, tables, videos, boxes and the benchmark's layout."""
