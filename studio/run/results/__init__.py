"""What a run's record adds up to: scores, tests of links, and the summary that commands and reports read."""
