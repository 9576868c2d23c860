"""Offline spelling: which language a text is in, which of its words to check, and the dictionaries."""
