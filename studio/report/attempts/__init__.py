"""What lies behind a score: single attempts, their labels, suspicious passes and suspect criteria."""
