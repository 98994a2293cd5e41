"""`to_sql`: one expression over a table's columns, and `select`: a whole query."""

from puretree.formats.code.sql.expression import select, to_sql

__all__ = ["select", "to_sql"]
