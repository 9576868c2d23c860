"""Handing skills on: as packages, over MCP, as code, and to agents on this computer."""
