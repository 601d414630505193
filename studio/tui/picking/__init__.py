"""Picking criteria from the author's answer, and what goes with it: templates, samples, updates and suggestions."""
