"""A report as tables, JSON and CSV."""
