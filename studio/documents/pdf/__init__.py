"""Reads PDFs, through PDFium."""
