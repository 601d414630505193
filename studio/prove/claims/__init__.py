"""The proofs themselves, one kind of claim to a module."""
