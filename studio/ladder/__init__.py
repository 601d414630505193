"""Ladder format 1: its models, the one reader, edits, policy and findings."""
