"""Exchanging records with the team repository, and bringing others' edits into the working folders."""
