"""Turning a place in the author's own answer into finished criteria."""
