"""Plumbing that every layer shares and that knows nothing about ladders."""
