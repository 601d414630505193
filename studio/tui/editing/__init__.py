"""The ladder editor."""
