"""The workbench on a practice team."""
