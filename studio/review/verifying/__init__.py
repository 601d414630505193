"""Checking all the evidence again: in any clone, and in the team repository before it takes a push."""
