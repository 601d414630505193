"""Frozen sets of promoted ladders: making one, saying what changed, and handing it out."""
