"""The page of the agent as a whole, as opposed to one of its skills."""
