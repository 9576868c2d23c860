"""Reads PowerPoint decks."""
