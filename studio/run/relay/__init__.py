"""Letting a program in the sandbox reach its model, and nothing else, without ever holding the key."""
