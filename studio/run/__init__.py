"""Running the exam: the gated protocol, its agents, and the record that it leaves."""
