"""Reads web pages, and HTML from the clipboard."""
