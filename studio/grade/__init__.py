"""Deciding criteria: typed checks first, then the judge, then a person."""
