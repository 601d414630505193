"""The results screen: scores, what needs mending, and the way down from a score to its evidence."""
