"""Measuring an auditor's recall and precision, so that a team can choose one."""
