"""Turns archives, documents, templates and MCP servers into skills, and updates them from their sources."""
