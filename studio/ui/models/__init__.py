"""Choosing the model that the chat, the tests and the suggestions use."""
