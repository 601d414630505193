"""The first gate: a maintainer checks, proves and audits a submission, and draws its reviewers."""
