"""Help for authors: importing rubrics, picking criteria from an answer, templates and suggestions."""
