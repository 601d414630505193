"""Runs in the workbench: piloting a draft, watching a run, and deciding what waits for a person."""
