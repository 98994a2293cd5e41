"""Printable workings: a fit with its scores, split tables and segments."""
