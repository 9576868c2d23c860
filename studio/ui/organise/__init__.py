"""Dividing the agent's text between its skills."""
