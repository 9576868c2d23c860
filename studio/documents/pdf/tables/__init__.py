"""Finds the tables on a PDF's pages."""
