"""Scores, their intervals, differences and ranks."""
