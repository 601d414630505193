"""An author's steps: starting a ladder, sending it, and reading what came back."""
