"""Reading tables: their separators, headings and numbers."""

from counterplay.io.tables.reading import Header, Row, Table, listed

__all__ = ["Header", "Row", "Table", "listed"]
