"""How records and ladders are signed, kept in git and exchanged. Nothing here decides what counts."""
