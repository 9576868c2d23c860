"""Export as a Microsoft 365 Agents Toolkit project."""
