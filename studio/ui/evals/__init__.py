"""The Tests tab."""
