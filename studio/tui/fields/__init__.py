"""The fields of a ladder as a form shows them, with their help."""
