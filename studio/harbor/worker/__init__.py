"""Run by Harbor's own Python, which need not have Ladder Studio. Only these modules import Harbor."""
