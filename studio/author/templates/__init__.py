"""Blank templates made from the author's answer, which tell the agent the layout and nothing else."""
