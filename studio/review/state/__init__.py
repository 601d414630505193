"""What the stored records amount to: the team, and where each ladder stands. Nothing here writes."""
