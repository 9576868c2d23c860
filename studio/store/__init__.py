"""Safe writes, the database, preferences and keys. It knows nothing of skills."""
