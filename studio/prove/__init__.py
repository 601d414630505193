"""Executed proofs: the reference passes, wrong answers fail, and the links between levels are real."""
