"""Ladder Studio timed beside its peers. Run with `python -m benchmarks`."""
