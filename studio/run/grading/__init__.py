"""Verdicts on a run's attempts: as it goes, from people, and again afterwards."""
