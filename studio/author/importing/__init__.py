"""Rubrics and briefs from other programs' files, and the way back to a spreadsheet."""
