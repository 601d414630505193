"""What every proof works with: the runner, the grader, threads and the notes on each level."""
