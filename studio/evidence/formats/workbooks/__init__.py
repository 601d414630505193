"""Spreadsheets: their stored values, what lies around the values, and calculating their formulas."""
