"""What every screen is built from: actions, the frame, dialogs, jobs, safe text and translation."""
