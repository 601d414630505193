"""Getting a computer and a team ready."""
