"""An author's work on a draft, up to sending it."""
