"""What rules, proofs and people say about a draft, and what can be done about each thing."""
