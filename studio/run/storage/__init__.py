"""A run on disk: its record, the ladders that were run, snapshots and transcripts."""
