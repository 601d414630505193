"""The practice workspace and the tour, both made by the same steps that a real team takes."""
