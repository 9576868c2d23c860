"""Reads and edits CSV files."""
