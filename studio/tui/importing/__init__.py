"""Importing a rubric or a brief, exporting a rubric, and filling in what an import left missing."""
