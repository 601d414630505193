"""Promoting approved ladders to main, freezing them as a release, and handing that out."""
